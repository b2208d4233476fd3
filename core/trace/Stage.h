#pragma once

#include "core/ir/Language.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace irscope {

enum class Verdict { Changed, NoOp, Unknown };

/// `changed`, `no-op` or `unknown`.
constexpr std::string_view nameOf(Verdict verdict) {
  return verdict == Verdict::Changed ? "changed" : verdict == Verdict::NoOp ? "no-op" : "unknown";
}

/// The `pass` of a stage that is IR alone, and no run of a pass. Traces store it.
inline constexpr std::string_view inputPass = "(input)";
/// The one stage of a log that has a crash or a recorded command, and no dump.
inline constexpr std::string_view noDumpPass = "(no dump)";

/// One pass run and the IR that it left.
struct Stage {
  /// From 1, in log order; 0 for the input.
  int index = 0;
  /// The pass's name in the header: `CSE`.
  std::string pass;
  /// Its command-line name, `cse`; empty where the header has none.
  std::string argument;
  /// What stands between the braces of `cse{...}`, which only the newest MLIR prints.
  std::string options;
  /// The operation that the pass ran on, `func.func`; for LLVM, `module`, `scc`, `function`, `loop`
  /// or `machine function`. Empty where the log does not show it.
  std::string operation;
  /// That operation's name, without the `@`; empty where it has none. A loop has its function's.
  std::string symbol;
  /// The line of the header in the log, from 1.
  int64_t line = 0;
  Verdict verdict = Verdict::Unknown;
  /// Why the verdict is unknown and what would settle it, or what a known verdict cannot see.
  std::string reason;
  bool failed = false;
  /// Changed, but only in names or locations.
  bool cosmetic = false;
  /// Runs other passes, under which its own edits may show. Never counted as a no-op.
  bool wrapper = false;
  /// The wrapper that ran it, where the log shows that; else 0.
  int parent = 0;
  /// From 1. Stages of different compilations are never compared.
  int compilation = 1;
  Language language = Language::Mlir;

  /// True for the stages that are safe to hide.
  bool didNothing() const { return verdict == Verdict::NoOp && !failed && !wrapper; }
};

/// An `error`, `warning`, `remark` or `note` that the compiler printed, or the report of its
/// `crash`.
struct Diagnostic {
  std::string severity;
  /// `file:line:column` as printed; may be empty.
  std::string location;
  /// The rest of the first line.
  std::string message;
  /// All its lines, with the quoted source or operation.
  std::string text;
  int64_t line = 0;
  /// The stage whose pass was running; none where the log ends before that pass's header.
  std::optional<int> stage;
};

/// A run of the log that is neither a dump nor a diagnostic.
struct OtherOutput {
  std::string text;
  int64_t line = 0;
  std::optional<int> stage;
};

/// Something in the log that irscope could not make sense of.
struct Warning {
  /// 0 where it concerns the whole file.
  int64_t line = 0;
  std::string message;
};

} // namespace irscope
