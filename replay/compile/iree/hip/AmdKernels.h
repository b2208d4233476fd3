#pragma once

// The last step for code that is one thread's of an AMD GPU. After it, the upstream front end can
// lower that code for NVIDIA's.

#include "replay/compile/MlirOperations.h"
#include "replay/compile/iree/Dispatch.h"

namespace irscope::iree {

Result<void> portAmdLaunch(gpu::LaunchOp launch, Dim3 block, const Declarations &declarations);

/// Changes the rest of its module too. Gives the bytes of dynamic shared memory that it then needs.
/// The declarations must have a workgroup size.
Result<int64_t> portAmdFunction(LLVM::LLVMFuncOp function, const Declarations &declarations);

} // namespace irscope::iree
