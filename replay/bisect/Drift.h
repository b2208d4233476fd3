#pragma once

#include "replay/bisect/ProbeLog.h"

namespace irscope::bisection {

/// None where every stage that agrees does so bit for bit. The probe log has a reference.
std::optional<Drift> findDrift(const ProbeLog &probes);

} // namespace irscope::bisection
