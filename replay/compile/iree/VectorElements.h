#pragma once

#include "replay/compile/Emitter.h"

namespace irscope::iree {

using Indexes = llvm::SmallVector<mlir::Value>;

/// Between an element's indexes and its place in row-major order.
Indexes indexesOf(Emitter &emit, mlir::Value place, llvm::ArrayRef<int64_t> shape);
mlir::Value placeOf(Emitter &emit, mlir::ValueRange indexes, llvm::ArrayRef<int64_t> shape);

/// Gives a stand-in for the vector or scalar whose elements a flat `buffer` holds.
mlir::Value heldIn(Emitter &emit, mlir::Value buffer, mlir::Type type);

/// Loads the elements of each such stand-in that is still used, and erases the vectors that are
/// not.
void loadHeldValues(mlir::Operation *root);

/// Computes one element from those that it depends on, so that the vector need never exist.
/// A scalar is its own element.
mlir::Value elementAt(Emitter &emit, mlir::Value vector, mlir::Value place);

} // namespace irscope::iree
