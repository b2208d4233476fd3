#pragma once

#include "replay/bundle/Bundle.h"

#include <mlir/IR/BuiltinOps.h>

namespace irscope {

/// As observeDeclaredCalls(), for the functions of a bufferized stage that take memrefs. The record
/// has their elements in row-major order, so it is the same for every layout and allocation.
void observeMemrefCalls(mlir::ModuleOp module, Bundle &bundle);

} // namespace irscope
