#pragma once

#include "replay/compile/MlirOperations.h"

namespace irscope {

/// Replaces each `linalg.pack` and `linalg.unpack` with a `linalg.generic` that fills its
/// destination. MLIR's own lowering goes through temporaries, and fails on many dynamic shapes.
void expandPacks(mlir::ModuleOp module);

} // namespace irscope
