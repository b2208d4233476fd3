#pragma once

#include "replay/compile/iree/patterns/IreeOp.h"

namespace irscope::iree {

/// Lowers a product of matrices whose elements are the tiles of one matrix instruction. Whole
/// tiles become a contraction, and one thread's fragments of them `nvgpu.mma.sync` or
/// matrixProductOp.
Lowered lowerInnerTiled(IreeOp &op);

} // namespace irscope::iree
