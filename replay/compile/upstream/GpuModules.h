#pragma once

#include "core/Result.h"
#include "replay/bundle/Bundle.h"
#include "replay/compile/MlirSession.h"

#include <string_view>

namespace irscope {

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
