#pragma once

#include "replay/bundle/ArraySpread.h"

#include <optional>
#include <string>

namespace irscope {

/// The first way in which a run departs from the expected one, if any. Floats may differ by
/// rounding or by `spread`, printed lines by their order, and errors in all but their kind.
std::optional<std::string> findDifference(Outcome expected, Outcome actual,
                                          const ArraySpread &spread = {});

} // namespace irscope
