#pragma once

#include "replay/bundle/Job.h"

#include <optional>
#include <string>

namespace irscope {

/// The first way in which a run departs from the expected one, if any. Floats may differ by
/// rounding, printed lines by their order, and errors in all but their kind.
std::optional<std::string> findDifference(Outcome expected, Outcome actual);

} // namespace irscope
