#pragma once

#include "replay/compile/FrontEnd.h"

namespace irscope {

/// Replays a dispatch of IREE's or, before there are HAL executables, the whole program, by turning
/// it into an upstream host function. It recognizes every stage that uses one of IREE's dialects,
/// so that it can name what is in the way in the others.
extern const FrontEnd ireeFrontEnd;

} // namespace irscope
