#pragma once

#include "replay/bisect/EntryCode.h"
#include "replay/bisect/OutputOracle.h"

namespace irscope::bisection {

/// The point with Instrumentation::Jitter; null where it has no fast-math flag or cannot be
/// compiled so.
Result<Code> compileWithJitter(EntryCode &code, const ProbePoint &point, bool mapsLoops);

/// Runs such code with a seed for its jitter; gives none where that does not end well.
using JitterRun = std::function<Result<std::optional<Observed>>(uint64_t seed)>;

/// Whether `later` is no further from `earlier` than the freedom to round the flagged or
/// approximate operations in another way explains.
Result<bool> isPermitted(const Observed &earlier, const Observed &later, const JitterRun &run,
                         OutputOracle &oracle, uint64_t seedCount = 12);

} // namespace irscope::bisection
