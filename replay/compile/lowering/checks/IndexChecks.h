#pragma once

#include "replay/compile/lowering/checks/Requirements.h"

namespace irscope {

/// Requires that a loop's steps and an affine operation's divisors are positive, and that neither
/// overflows. Does nothing for other operations.
void checkIndexing(mlir::Operation *op, Requirements &check);

} // namespace irscope
