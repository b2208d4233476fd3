#pragma once

#include "replay/bisect/EntryCode.h"
#include "replay/bisect/ProbeLog.h"

namespace irscope::bisection {

/// What is known of an input beforehand, and how much work it deserves.
struct InputFacts {
  /// The user's values.
  std::vector<Output> expected;
  /// For the real input of a recorded launch: what that left, and what Triton's interpreter did.
  /// Each may be empty.
  const RecordedLaunch *launch = nullptr;
  std::vector<Output> recorded;
  std::vector<Output> interpreted;
  /// Runs the stages in between only where the two ends disagree.
  bool startsAtEnds = false;
  /// The entry is a program whose dispatches have been checked alone.
  bool hasCheckedPieces = false;
};

/// Runs as many of the points as the answer takes, on one input. `launch` has the sizes that stages
/// leave open. Fails with BadInput where those or the expected values do not fit.
Result<ProbeLog> bisectOn(EntryCode &code, std::vector<ProbePoint> points, Inputs inputs,
                          const LaunchOptions &launch, const InputFacts &facts);

/// What a result says of a stage; Skipped where there is none.
StageCheck checkOf(int index, int sameAs, const std::optional<RunResult> &result);

} // namespace irscope::bisection
