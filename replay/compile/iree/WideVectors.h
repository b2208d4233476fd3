#pragma once

#include "replay/bundle/Job.h"
#include "replay/compile/MlirOperations.h"

namespace irscope::iree {

/// Whether `op` takes or gives a vector that is too wide to unroll.
bool usesWideVector(mlir::Operation *op);

/// Until IREE distributes it, a vector may be a whole workgroup's tile, which LLVM would take
/// minutes to unroll. Replaces the reads, writes and reductions of such vectors with parallel loops
/// over their elements, and scratch allocations that are yet to be placed. Says whether there were
/// any.
bool loopOverWideVectors(gpu::LaunchOp launch, Dim3 block);

} // namespace irscope::iree
