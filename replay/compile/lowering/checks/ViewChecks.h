#pragma once

#include "replay/compile/lowering/checks/Requirements.h"

namespace irscope {

/// Requires that a slice, a cast or a reshape fits its source. Does nothing for other operations.
void checkView(mlir::Operation *op, Requirements &check);

} // namespace irscope
