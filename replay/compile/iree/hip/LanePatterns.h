#pragma once

#include "replay/compile/iree/patterns/Patterns.h"

namespace irscope::iree {

/// AMD's ways of moving values between lanes, as `gpu` operations on a subgroup of up to 64. They
/// hold where all its lanes are active.
Patterns lanePatterns();

} // namespace irscope::iree
