#pragma once

#include "core/support/Result.h"
#include "replay/bundle/Bundle.h"
#include "replay/compile/MlirSession.h"

#include <string_view>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace irscope {

/// The PTX in a `gpu.binary`. Fails with Unsupported, saying what it holds instead.
Result<std::string> embeddedPtx(mlir::Operation *binary);

/// Fails as embeddedPtx() does on the first `gpu.binary` in the stage that holds no PTX.
Result<void> checkBinaries(mlir::ModuleOp stage);

/// Moves a kernel and what stands beside it into a module whose one operation is a `gpu.module`.
/// Fails with Unsupported where it is meant only for another maker's GPU.
Result<mlir::OwningOpRef<mlir::ModuleOp>> isolateKernelModule(mlir::Operation *kernel);

/// The LLVM IR of a `gpu.module`, which must be free of structured control flow.
Result<std::unique_ptr<llvm::Module>> lowerGpuModule(MlirSession &session,
                                                     mlir::Operation *gpuModule,
                                                     Instrumentation instrumentation,
                                                     llvm::LLVMContext &context);

/// Drops the `gpu.module` and `gpu.binary` operations that nothing launches, and the targets of the
/// rest. Fails with Unsupported where one is meant only for another maker's GPU.
Result<void> prepareGpuModules(mlir::ModuleOp module);

/// Fills in the bundle's kernel modules and architecture. Each `gpu.module`, which must be free of
/// structured control flow, and each `gpu.binary` becomes a `gpu.binary` that holds only its name.
/// Launches are made to pass what their kernels take.
Result<void> compileGpuModules(MlirSession &session, mlir::ModuleOp module,
                               std::string_view architecture, Bundle &bundle);

/// Puts each GPU operation of the host on a stream, which is the only form that `gpu-to-llvm`
/// takes.
void assignStreams(mlir::ModuleOp module);

} // namespace irscope
