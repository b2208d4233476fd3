#pragma once

#include "core/support/Result.h"
#include "replay/compile/MlirSession.h"

namespace irscope {

std::vector<mlir::Operation *> allNamed(mlir::Operation *root, llvm::StringRef name);

/// `function` is the text of one that takes the operands of `op` and gives its results.
/// The symbols that follow it join the module around `op`.
Result<void> replaceByBody(MlirSession &session, mlir::Operation *op, const std::string &function);

/// Whether `root` or anything in it matches.
bool holds(mlir::Operation *root, llvm::function_ref<bool(mlir::Operation *)> matches);

/// Whether this is a dense memref of a static shape in workgroup memory.
bool isStaticSharedMemory(mlir::Type memory);
/// Likewise, in the memory of one thread.
bool isStaticPrivateMemory(mlir::Type memory);

// Lowerings for which MLIR has no pass.

/// Replaces each `linalg.softmax` on memrefs with loops that do what MLIR's decomposition does, in
/// the same order. That one works on tensors only.
Result<void> expandSoftmax(MlirSession &session, mlir::ModuleOp module);

/// Replaces each dense or sparse `nvgpu.mma` on bf16, which MLIR cannot convert, with NVVM's.
Result<void> expandBf16Mma(MlirSession &session, mlir::ModuleOp module);

/// Replaces each `math.clampf`. The expansion in MLIR 22.1 swaps its bounds.
Result<void> expandClamps(MlirSession &session, mlir::ModuleOp module);

/// Replaces each `vector.multi_reduction` over no dimension. MLIR 22.1 miscompiles a masked one.
void expandEmptyReductions(mlir::ModuleOp module);

/// Replaces `gpu.subgroup_id`, `subgroup_size`, `num_subgroups`, `rotate` and `subgroup_broadcast`.
Result<void> expandWarpOperations(MlirSession &session, mlir::ModuleOp module);

/// A `memref.alloca_scope` can hold only one block, so no loop or branch in it could be lowered.
void inlineAllocaScopes(mlir::ModuleOp module);

/// Replaces each `vector.load` and `vector.store` of several dimensions with a transfer.
Result<void> expandVectorAccesses(MlirSession &session, mlir::ModuleOp module);

/// Gives each allocation of workgroup memory in a `gpu.module` a global, which a block shares.
Result<void> expandSharedAllocations(MlirSession &session, mlir::ModuleOp module);

/// Runs operations of the transform dialect, which see `module` as `%root`.
Result<void> applyTransforms(MlirSession &session, mlir::ModuleOp module, std::string_view body);

} // namespace irscope
