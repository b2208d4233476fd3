#pragma once

#include "core/query/history/CrashReport.h"
#include "core/query/history/History.h"
#include "core/query/module/StageText.h"

namespace irscope {

/// Where IR that LLVM's verifier rejected came from. The verifier mostly runs long after the pass.
struct Breakage {
  /// Why the log does not settle which pass it was.
  enum class Doubt : uint8_t {
    None,
    /// The IR was broken before the first pass that the log shows.
    BrokenInput,
    /// The function's first dump is broken, and so may its input have been.
    UnseenInput,
    /// The log does not show the whole function after each suspect, as with loop passes.
    UnseenResults,
    /// Passes ran that have no dump.
    UnseenPasses,
    /// The rule is not one that irscope can check, so it went by the code that is quoted.
    UncheckedRule,
  };

  VerifierReport report;
  /// The function that was broken first; empty where the log does not tell.
  std::string function;
  /// The stage whose output is broken; with a doubt, the likeliest, if any is.
  std::optional<int> culprit;
  /// The stage whose dump is the first to hold the broken code.
  std::optional<int> firstShown;
  /// The stages that may have broken it, the culprit among them.
  std::vector<int> suspects;
  Doubt doubt = Doubt::None;
  /// The last dump of the function that is known to be sound.
  std::optional<std::pair<int, Side>> lastSound;
};

/// Gives none where `crash` is not the verifier's.
Result<std::optional<Breakage>> findBreakage(const Trace &trace, const History &history,
                                             const Diagnostic &crash, const std::stop_token &stop);

} // namespace irscope
