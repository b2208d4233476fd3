#pragma once

#include "replay/bisect/Evidence.h"

namespace irscope::bisection {

/// What an answer rests on, and what else is worth knowing. The evidence has a reference.
Caveats caveatsOf(const BisectRequest &request, const Evidence &evidence,
                  const EntryBisection &answer);

} // namespace irscope::bisection
