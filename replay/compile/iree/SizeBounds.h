#pragma once

#include "replay/compile/MlirOperations.h"

namespace irscope::iree {

/// Computes, on the host before `launch`, a number that the index `size` within it never exceeds.
/// Null where `size` depends on more than the host's values, block ids and loop variables.
mlir::Value boundOnHost(mlir::Value size, gpu::LaunchOp launch);

} // namespace irscope::iree
