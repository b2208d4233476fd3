#pragma once

#include "core/Result.h"
#include "replay/bundle/Bundle.h"
#include "replay/compile/MlirSession.h"

#include <string_view>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace irscope {

/// The first part of the pipeline, which leaves memrefs, loops, and the linalg operations that MLIR
/// can turn into loops.
Result<void> bufferizeTensors(MlirSession &session, mlir::ModuleOp module);

/// Takes the module around `entry` through the fixed pipeline, from whatever level it has reached.
/// The kernels go into `bundle`; the host code that remains is ready for translateToLlvm().
/// See LaunchOptions for `mapsLoops`.
Result<void> lowerStage(MlirSession &session, mlir::Operation *entry, std::string_view architecture,
                        bool mapsLoops, Bundle &bundle);

/// The same for a bare kernel, as far as LLVM IR. Its parallel loops run serially in each thread.
Result<std::unique_ptr<llvm::Module>> lowerKernel(MlirSession &session, mlir::Operation *kernel,
                                                  llvm::LLVMContext &context,
                                                  std::vector<std::string> &approximations);

} // namespace irscope
