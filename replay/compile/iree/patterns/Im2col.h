#pragma once

#include "replay/compile/iree/patterns/IreeOp.h"

namespace irscope::iree {

/// Lowers `iree_linalg_ext.im2col`, which lays the windows of a convolution's input out as the rows
/// of a matrix.
Lowered lowerIm2col(IreeOp &op);

} // namespace irscope::iree
