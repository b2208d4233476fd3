#pragma once

#include "replay/compile/lowering/checks/Requirements.h"

namespace irscope {

/// Requires that a load, a store or a transfer stays within each dimension. Does nothing for other
/// operations.
void checkAccess(mlir::Operation *op, Requirements &check);

} // namespace irscope
