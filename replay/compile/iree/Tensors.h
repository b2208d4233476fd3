#pragma once

#include "core/support/Caveat.h"
#include "replay/compile/MlirOperations.h"
#include "replay/compile/MlirSession.h"

namespace irscope::iree {

bool usesTensors(mlir::Operation *op);

/// Turns a dispatch on tensors that IREE has begun to distribute into one on memrefs. Temporaries
/// outside the threads' own code are marked as workgroup scratch memory.
Result<void> bufferizeDispatch(MlirSession &session, func::FuncOp dispatch, Caveats &caveats);

/// Replaces barrierOp with `gpu.barrier` in a thread's own code, and elsewhere with nothing.
void lowerBarriers(func::FuncOp dispatch, Caveats &caveats);

} // namespace irscope::iree
