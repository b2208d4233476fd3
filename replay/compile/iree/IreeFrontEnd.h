#pragma once

#include "replay/compile/FrontEnd.h"

namespace irscope {

/// Replays IREE's dispatches on memrefs, by turning one into an upstream host function that
/// launches kernels. It recognizes every stage that uses one of IREE's dialects, so that it can
/// name what is in the way in the others.
extern const FrontEnd ireeFrontEnd;

} // namespace irscope
