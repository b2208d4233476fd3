#pragma once

#include "replay/compile/lowering/checks/Requirements.h"

namespace irscope {

/// Requires that the sizes of an operation's operands and results agree, and that none is negative.
void checkShapes(mlir::Operation *op, Requirements &check);

} // namespace irscope
