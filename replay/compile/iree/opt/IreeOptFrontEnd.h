#pragma once

#include "replay/compile/FrontEnd.h"

namespace irscope {

/// IREE's front end, with the user's `iree-opt` for the stages that it refuses: that lowers the
/// input dialects and the operations that irscope has no rule for, or else prints the generic form.
extern const FrontEnd ireeOptFrontEnd;

} // namespace irscope
