#pragma once

#include "core/support/Result.h"
#include "replay/bundle/Signature.h"
#include "replay/compile/CallPlan.h"

#include <mlir/IR/BuiltinOps.h>

#include <vector>

namespace irscope {

/// The functions with a body that are no kernels, in the stage or in a module nested in it.
std::vector<mlir::Operation *> hostFunctions(mlir::ModuleOp stage);

/// Those that nothing else calls; where some of them are public, only they.
std::vector<mlir::Operation *> outermostHostFunctions(mlir::ModuleOp stage);

/// Whether this is a function that is marked as a kernel, or one outside any `gpu.module` that only
/// a GPU thread could run.
bool isKernel(mlir::Operation *op);

/// Fails with Unsupported on a type that irscope has no data for.
Result<EntryType> typeOfEntry(mlir::Operation *op);

} // namespace irscope
