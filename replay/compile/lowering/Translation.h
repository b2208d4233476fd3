#pragma once

#include "core/support/Result.h"
#include "replay/bundle/Bundle.h"
#include "replay/compile/MlirSession.h"

#include <memory>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace irscope {

/// Gives the LLVM IR, for NVPTX, of a host module or a `gpu.module` on which the conversions to the
/// LLVM dialect have run. Fails with Unsupported, naming the first operation that they have left.
Result<std::unique_ptr<llvm::Module>> translateToLlvm(MlirSession &session, mlir::Operation *module,
                                                      Instrumentation instrumentation,
                                                      llvm::LLVMContext &context);

} // namespace irscope
