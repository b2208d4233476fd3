#pragma once

#include "core/support/Result.h"

namespace mlir {
class Operation;
}

namespace irscope {

/// Replaces each `gpu.warp_execute_on_lane_0` with a branch. Values go in and out through workgroup
/// memory, of which each warp has its own part; that fails with Unsupported unless a warp is of 32.
Result<void> expandLaneZeroRegions(mlir::Operation *root);

} // namespace irscope
