#pragma once

#include "core/support/Result.h"

#include <mlir/IR/BuiltinOps.h>

#include <string>
#include <vector>

namespace irscope {

/// Whether the stage has mapped parallel loops to the GPU in a way that MLIR can turn into a
/// launch. The mapping of a nest with a reduction, which it cannot, is removed.
bool keepUsableMappings(mlir::ModuleOp module);

/// Turns each outermost `scf.parallel` of the host into a `gpu.launch` of full blocks on a
/// one-dimensional grid, and each `memref.copy` that a kernel will run into loops. A loop that
/// needs the host stays there; the warnings returned say why. Without `mapsLoops`, all stay.
/// A loop in a kernel that has the mapping of an `scf.forall` is dealt out as that says.
Result<std::vector<std::string>> launchParallelLoops(mlir::ModuleOp module, bool mapsLoops);

} // namespace irscope
