#pragma once

// All that needs the classes of NVVM and NVGPU. Their headers take longer to compile than any
// other, so only one file includes them.

#include "replay/compile/Emitter.h"
#include "replay/compile/MlirSession.h"

namespace irscope {

/// Whether a function has the attribute `gpu.kernel` or `nvvm.kernel`.
bool isMarkedAsKernel(mlir::Operation *function);

/// Whether `op` is one of NVVM's, or one of NVGPU's that only a kernel can run.
bool needsNvidiaThread(mlir::Operation *op);

bool isNvidiaTarget(mlir::Attribute target);
bool isTensorMap(mlir::Type type);

/// A `gpu.binary` for NVIDIA that holds `ptx`.
void makePtxBinary(Emitter &emit, llvm::StringRef name, llvm::StringRef ptx);

/// Makes the lanes of a warp wait for one another.
void syncWarp(mlir::OpBuilder &builder, mlir::Location location);

/// The `value` that `lane` holds, for each of the lanes in `mask`.
mlir::Value readLane(Emitter &emit, mlir::Value mask, mlir::Value value, mlir::Value lane);

/// Replaces each dense or sparse `nvgpu.mma` on bf16, which MLIR cannot convert, with NVVM's.
Result<void> expandBf16Mma(MlirSession &session, mlir::ModuleOp module);

} // namespace irscope
