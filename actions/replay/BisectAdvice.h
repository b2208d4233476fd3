#pragma once

#include "replay/bisect/Bisect.h"

namespace irscope {

// What the command line and the window tell the user to do after a bisection. It may quote a log,
// and is not yet escaped.

/// The passes that are unchecked for one reason.
struct Suspects {
  /// `Stage 1: cse`, or `Stages 3-9, 12 (7 passes): cse, inline and 2 more`.
  std::string heading;
  Doubt doubt;
};

/// In the order of their first stages. Those behind a culprit are left out, since it comes first.
std::vector<Suspects> suspectsOf(const Trace &trace, const Bisection &bisection);

/// `Stages 2-8 (5 passes): cse, ...`; empty where no pass is cleared.
std::string describeCleared(const Trace &trace, const Bisection &bisection);

/// The words to add to `irscope replay TRACE N` to see what is wrong at the first bad stage.
std::vector<std::string> argumentsOf(const Culprit &culprit);

/// `3: @matmul, grid 4,2,1, BLOCK=64; also 4, 5`; empty where the entry ran on no recorded launch.
std::string describeLaunches(const Trace &trace, const EntryBisection &entry);

/// Over all entries.
InputCounts inputCountsOf(const Bisection &bisection);
/// `120 inputs tried; reached ...`; empty where nothing ran.
std::string describeInputs(const Bisection &bisection);

/// What is left to try where every pass is cleared.
inline constexpr std::string_view adviceOnAgreement =
    "This holds for the inputs that were run, and for the passes that the log shows. If your "
    "result is still wrong, give the inputs that show it with --arg, raise --search-time, or look "
    "after the log's last stage.";

} // namespace irscope
