#pragma once

#include "replay/bisect/EntryCode.h"
#include "replay/bisect/ProbeLog.h"

namespace irscope::bisection {

/// Runs as many of the points as the answer takes, on one input. `launch` has the sizes that stages
/// leave open. Fails with BadInput where those or the expected values do not fit.
Result<ProbeLog> bisectOn(EntryCode &code, std::vector<ProbePoint> points, Inputs inputs,
                          const LaunchOptions &launch, const std::vector<Output> &expected);

/// What a result says of a stage; Skipped where there is none.
StageCheck checkOf(int index, int sameAs, const std::optional<RunResult> &result);

} // namespace irscope::bisection
