#pragma once

#include "core/support/Result.h"
#include "replay/compile/MlirSession.h"

namespace irscope {

/// Whether this is a dense memref of a static shape in workgroup memory.
bool isStaticSharedMemory(mlir::Type memory);
/// Likewise, in the memory of one thread.
bool isStaticPrivateMemory(mlir::Type memory);

// Lowerings for which MLIR has no pass.

/// Replaces each `linalg.softmax` on memrefs with loops that do what MLIR's decomposition does, in
/// the same order. That one works on tensors only.
Result<void> expandSoftmax(MlirSession &session, mlir::ModuleOp module);

/// Replaces each `math.clampf`. The expansion in MLIR 22.1 swaps its bounds.
void expandClamps(mlir::ModuleOp module);

/// Replaces each `vector.multi_reduction` over no dimension. MLIR 22.1 miscompiles a masked one.
void expandEmptyReductions(mlir::ModuleOp module);

/// Replaces `gpu.subgroup_id`, `subgroup_size`, `num_subgroups`, `rotate` and `subgroup_broadcast`.
void expandWarpOperations(mlir::ModuleOp module);

/// A `memref.alloca_scope` can hold only one block, so no loop or branch in it could be lowered.
void inlineAllocaScopes(mlir::ModuleOp module);

/// Replaces each `vector.load` and `vector.store` of several dimensions with a transfer.
void expandVectorAccesses(mlir::ModuleOp module);

/// Gives each allocation of workgroup memory in a `gpu.module` a global, which a block shares.
void expandSharedAllocations(mlir::ModuleOp module);

/// Runs operations of the transform dialect, which see `module` as `%root`.
Result<void> applyTransforms(MlirSession &session, mlir::ModuleOp module, std::string_view body);

} // namespace irscope
