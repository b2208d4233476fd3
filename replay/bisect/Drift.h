#pragma once

#include "replay/bisect/Evidence.h"

namespace irscope::bisection {

/// None where every stage that agrees does so bit for bit. The evidence has a reference.
std::optional<Drift> findDrift(const Evidence &evidence);

} // namespace irscope::bisection
