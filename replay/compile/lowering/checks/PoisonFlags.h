#pragma once

#include "replay/bundle/Bundle.h"

#include <mlir/IR/BuiltinOps.h>

namespace irscope {

// An instrumented run must see the poison that the stage has, and no other. MLIR's lowerings add
// flags to the arithmetic of addresses, and drop those of the operations that become calls. These
// do nothing but under Source and Target.

/// Before any lowering: notes whose flags count.
void markOwnFlags(mlir::ModuleOp module, Instrumentation instrumentation);

/// Once a module that was marked is in the LLVM dialect: drops the flags that lowering has added.
void keepOwnFlags(mlir::Operation *module, Instrumentation instrumentation);

} // namespace irscope
