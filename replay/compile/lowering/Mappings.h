#pragma once

#include "replay/compile/Emitter.h"

namespace irscope {

/// Who takes one iteration of an `scf.forall`, or of the `scf.parallel` that it has become.
enum class Worker : uint8_t { None, Block, Warpgroup, Warp, Thread, Lane };

/// None for any other operation.
Worker workerOf(mlir::Operation *loop);

/// That of the nearest mapped loop around `op`.
Worker workerAround(mlir::Operation *op);

/// `transform.structured.promote` allocates workgroup and private memory at the start of the host's
/// function. Moves each such allocation into the one launch, or loop over blocks, that uses it.
void sinkKernelAllocations(mlir::Operation *module);

/// Those who share a loop: this one's number among them, and how many they are.
struct Team {
  mlir::Value id;
  mlir::Value size;
};

/// Builds the code, for a kernel, that finds the team of a mapped loop.
Team teamOf(Emitter &emit, mlir::Operation *loop);

/// Makes the threads of that team wait for one another, as MLIR does when it distributes the loop.
void joinTeam(Emitter &emit, mlir::Operation *loop);

} // namespace irscope
