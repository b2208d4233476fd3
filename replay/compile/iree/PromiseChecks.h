#pragma once

#include "replay/compile/MlirOperations.h"

namespace irscope::iree {

/// Makes a Source fault before `place` unless `values` fit a row of the assumeOp `assumption`.
void checkAssumption(mlir::Operation *assumption, mlir::ValueRange values, mlir::Operation *place);

/// Likewise unless the operand of the shapeOp `tie` has the sizes that it states.
void checkTiedSizes(mlir::Operation *tie);

} // namespace irscope::iree
