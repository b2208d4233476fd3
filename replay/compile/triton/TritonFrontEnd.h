#pragma once

#include "replay/compile/FrontEnd.h"

namespace irscope {

/// Replays a Triton kernel from its TTIR, TTGIR or LLVM-dialect stages, which the user's own Triton
/// takes to PTX. The last kind runs without Triton too, where our MLIR can read it.
extern const FrontEnd tritonFrontEnd;

} // namespace irscope
