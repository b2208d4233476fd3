#pragma once

#include "core/support/Result.h"
#include "replay/compile/FrontEnd.h"
#include "replay/compile/MlirSession.h"
#include "replay/compile/Remarks.h"

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace irscope {

/// The first part of the pipeline, which leaves memrefs, loops, and the linalg operations that MLIR
/// can turn into loops.
Result<void> bufferizeTensors(MlirSession &session, mlir::ModuleOp module);

/// Whether MLIR's lowerings may fold the stage's own operations. See FoldBarriers.h.
enum class Folding : bool { Prevented, Allowed };

/// Takes the module around `entry` through the fixed pipeline, from whatever level it has reached.
/// The kernels go into `bundle`; the host code that remains is ready for translateToLlvm().
Result<void> lowerStage(MlirSession &session, mlir::Operation *entry, const CompileOptions &options,
                        Folding folding, Bundle &bundle);

/// The same for a bare kernel, as far as LLVM IR. Its parallel loops run serially in each thread.
Result<std::unique_ptr<llvm::Module>> lowerKernel(MlirSession &session, mlir::Operation *kernel,
                                                  Folding folding, Instrumentation instrumentation,
                                                  llvm::LLVMContext &context, Remarks &remarks);

} // namespace irscope
