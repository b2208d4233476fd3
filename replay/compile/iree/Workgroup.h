#pragma once

#include "core/support/Caveat.h"
#include "replay/compile/Emitter.h"
#include "replay/compile/MlirSession.h"
#include "replay/compile/iree/Dispatch.h"

namespace irscope::iree {

/// Turns the body of `launch`, in which work may belong to the whole workgroup, to a warp or to a
/// thread, into the code of one thread, such that each piece of work is done once. Gives the block
/// that must run it.
Result<Dim3> distributeOverThreads(MlirSession &session, gpu::LaunchOp launch,
                                   const Declarations &declarations, Caveats &caveats);

/// The lanes that a replay gives a subgroup: a warp's, or two warps' where an AMD GPU has 64.
int64_t subgroupSizeOf(const Declarations &declarations);

/// A thread's place in its block, along x first.
mlir::Value threadNumber(Emitter &emit, Dim3 block);

/// For a stage that speaks of threads, and whose replay does not rest on the stage's barriers
/// alone.
Caveat ownBarriersCaveat();

} // namespace irscope::iree
