#pragma once

#include "replay/compile/iree/patterns/IreeOp.h"

namespace irscope::iree {

inline mlir::ShapedType shapeOf(Value value) {
  return cast<mlir::ShapedType>(value.getType());
}

inline size_t rankOf(Value value) {
  return shapeOf(value).getRank();
}

/// A `bufferization.alloc_tensor` with the elements of `tensor`, and perhaps a mark of StandIns.h.
Value copyTensor(Emitter &emit, Value tensor, std::string_view mark = {});

/// The memref in which `tensor` lies, of any layout.
Value bufferBehind(Emitter &emit, Value tensor);

/// Writes what replaces an operation as loops over memrefs, whether its operands are memrefs,
/// tensors or vectors. The operation must outlive it.
class BufferLoops {
public:
  explicit BufferLoops(IreeOp &op) : op_(op) {}

  /// Each gives the operand as a memref.
  Value input(Value operand);
  Value output(Value operand);
  /// For an output of which each thread or workgroup writes a part, and yet hands back the whole.
  Value sharedOutput(Value operand);

  /// Of a memref or a tensor.
  Values sizesOf(Value shaped);
  Value load(Value buffer, mlir::ValueRange indexes);
  void store(Value element, Value buffer, mlir::ValueRange indexes);
  Value compare(arith::CmpIPredicate predicate, Value left, Value right);

  /// Runs the operation's region, which must give `count` values.
  Lowered runRegion(mlir::ValueRange arguments, size_t count);

  /// Each goes on inside what it opens. A parallel loop may have no dimensions.
  Values enterParallel(llvm::ArrayRef<Value> sizes);
  Value enterLoop(int64_t lower, Value upper);

  /// The outputs that are tensors.
  const Values &results() const { return results_; }

private:
  IreeOp &op_;
  Values results_;
};

} // namespace irscope::iree
