#pragma once

#include "core/support/Result.h"
#include "replay/compile/MlirOperations.h"

namespace irscope::iree {

/// Replaces what only a CPU can run, within `root`, by portable operations. Fails, with its name,
/// at an instruction for which it has none.
Result<void> replaceCpuInstructions(mlir::Operation *root);

} // namespace irscope::iree
