#pragma once

#include "replay/compile/FrontEnd.h"

namespace irscope {

/// Recognizes the stages that can never run, and says why.
extern const FrontEnd refusingFrontEnd;

} // namespace irscope
