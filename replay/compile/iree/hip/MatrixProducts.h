#pragma once

#include "replay/compile/iree/hip/Subgroup.h"
#include "replay/compile/iree/patterns/IreeOp.h"

namespace irscope::iree {

/// How a dense MFMA or WMMA instruction of one block deals its matrices out to the lanes. The lanes
/// form groups of `size`, in which each holds a part of one row of the left factor, and of one
/// column of the right factor and of the sum. Each group holds the next run of terms, starting
/// again once all are dealt, and the groups take turns at the rows of the sum.
struct MatrixShape {
  /// The sum has this many rows, and columns.
  int64_t size = 0;
  int64_t terms = 0;
  int64_t lanes = 0;
  /// The rows of the sum that a group takes in one turn.
  int64_t rowsPerTurn = 0;
  /// How many lanes hold each element of a factor.
  int64_t copies = 1;

  /// From IREE's name, such as `MFMA_F32_16x16x4_F32`.
  static std::optional<MatrixShape> named(llvm::StringRef intrinsic);
};

/// Makes a matrixProductOp. Fails unless the operands are flat vectors that fit the shape.
Result<Value> makeMatrixProduct(Emitter &emit, const MatrixShape &shape, Value a, Value b, Value c);

/// The pattern for the `mfma` and `wmma` operations of `amdgpu` and `rocdl`.
Lowered readMatrixInstruction(IreeOp &op);

/// What a matrixProductOp gives. The lanes pool their factors in shared memory, and each adds up
/// its own elements, term by term.
Result<Value> multiplyInSubgroup(Emitter &emit, mlir::Operation *product, Subgroup &subgroup);

} // namespace irscope::iree
