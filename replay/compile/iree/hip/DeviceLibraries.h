#pragma once

#include "core/support/Result.h"

#include <mlir/IR/BuiltinOps.h>

namespace irscope::iree {

/// Replaces the calls of ROCm's device libraries with the `math` and `gpu` operations that they
/// were lowered from. Fails for a function that has none.
Result<void> replaceLibraryCalls(mlir::ModuleOp module);

} // namespace irscope::iree
