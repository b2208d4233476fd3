#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a compiler's last words say of the pass that was running.

namespace irscope {

/// The command line in LLVM's stack dump; else empty.
std::string_view crashedCommand(std::string_view report);

/// The pass that the stack dump or the frames name; else empty.
std::string crashedPass(std::string_view report);

/// For a crash of `mlir-opt` before any dump: the first pass, where the command shows that it must
/// be that one; else empty.
std::string firstPassOfCommand(std::string_view report);

/// Whether a note is that of MLIR's crash reproducer.
bool isReproducerNote(std::string_view message);
/// The pass that such a note names; empty where it has several.
std::string_view reproducedPass(std::string_view message);

/// What LLVM's verifier printed before "Broken module found" or "Broken function found".
struct VerifierReport {
  /// Its messages, each with the code that it quotes.
  std::vector<std::string> lines;
  /// The first message, and the rest of its lines.
  std::string message;
  std::vector<std::string> quoted;
  /// Each where the report names it. The pass takes `-verify-each`.
  std::string function;
  std::string pass;
};

/// `text` ends with the report of the crash. None where that is not the verifier's.
std::optional<VerifierReport> readVerifierReport(std::string_view text);

} // namespace irscope
