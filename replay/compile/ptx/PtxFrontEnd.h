#pragma once

#include "replay/compile/FrontEnd.h"

namespace irscope {

/// Takes PTX as it is. Each kernel is an entry.
extern const FrontEnd ptxFrontEnd;

} // namespace irscope
