#pragma once

#include "replay/bisect/ProbeLog.h"

namespace irscope::bisection {

/// What an answer rests on, and what else is worth knowing. The probe log has a reference.
Caveats caveatsOf(const BisectRequest &request, const ProbeLog &probes,
                  const EntryBisection &answer);

} // namespace irscope::bisection
