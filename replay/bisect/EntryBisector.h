#pragma once

#include "replay/bisect/CachedExecutor.h"
#include "replay/bisect/ProbeLog.h"

namespace irscope::bisection {

/// Runs as many stages of an entry as the answer takes. `withUserValues` applies the request's
/// arguments and expected values; it fails with BadInput where they, or the launch, do not fit.
Result<ProbeLog> bisectEntry(CachedExecutor &executor, const StageSpan &compilation,
                             const Entry &entry, bool withUserValues);

/// What a result says of a stage; Skipped where there is none.
StageCheck checkOf(int index, int sameAs, const std::optional<RunResult> &result);

} // namespace irscope::bisection
