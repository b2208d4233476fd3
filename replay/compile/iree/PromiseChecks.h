#pragma once

#include "replay/compile/MlirOperations.h"

namespace irscope::iree {

/// Makes a Source fault before `place` unless `values` fit a row of the assumeOp `assumption`.
void checkAssumption(mlir::Operation *assumption, mlir::ValueRange values, mlir::Operation *place);

/// Likewise unless the operand of the shapeOp `tie` has the sizes that it states.
void checkTiedSizes(mlir::Operation *tie);

/// Turns each requireOp into a check of a Source, or else erases it with its loops.
void resolveRequirements(mlir::Operation *root, bool checks);

} // namespace irscope::iree
