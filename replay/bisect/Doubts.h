#pragma once

#include "core/ir/IrLanguage.h"
#include "replay/bisect/RunResult.h"

namespace irscope::bisection {

// The reasons and remedies that more than one rule gives.

inline constexpr std::string_view expectRemedy =
    "give the right outputs with --expect OUTPUT=@FILE.npy";
inline constexpr std::string_view frontEndRemedy =
    "fix the problem named above, or give --front-end COMMAND to lower these stages with your own "
    "compiler";

/// For a result that ran, and not to its end.
inline std::string inputsRemedy(const RunResult &result) {
  return result.status == StageStatus::Timeout
             ? "raise --timeout, or give smaller inputs with --arg"
             : "give inputs that suit the program with --arg";
}

inline Doubt unseenInput(const Stage &stage) {
  return {CaveatKind::UnseenInput, "the log does not show the input",
          fmt::format("give the compiler's input with --input FILE, log with {}, or {}",
                      irLanguage(stage.language).passManager.printBefore, expectRemedy)};
}

inline Doubt elidedConstants(std::string reason) {
  return {CaveatKind::MadeUpConstants, std::move(reason),
          "log without --mlir-elide-elementsattrs-if-larger and "
          "--mlir-elide-resource-strings-if-larger"};
}

} // namespace irscope::bisection
