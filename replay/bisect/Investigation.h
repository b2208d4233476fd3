#pragma once

#include "replay/bisect/Bench.h"
#include "replay/bisect/Evidence.h"

namespace irscope::bisection {

/// Runs as many stages of an entry as the answer takes. `withUserValues` applies the request's
/// arguments and expected values; it fails with BadInput where they, or the launch, do not fit.
Result<Evidence> investigate(Bench &bench, const Compilation &compilation, const Entry &entry,
                             bool withUserValues);

/// What a trial says of a stage; Skipped where there is none.
StageCheck checkOf(int index, int sameAs, const std::optional<Trial> &trial);

} // namespace irscope::bisection
