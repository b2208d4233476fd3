#pragma once

#include "replay/compile/iree/patterns/IreeOp.h"

namespace irscope::iree {

// Resources, buffers and bindings are memrefs of bytes. A null offset is 0.

mlir::MemRefType bytesIn(mlir::MLIRContext *context);

Value allocateBytes(Emitter &emit, Value count);
Value countBytes(Emitter &emit, Value bytes);
Value viewBytes(Emitter &emit, Value bytes, Value offset, Value length);
void copyBytes(Emitter &emit, Value source, Value from, Value target, Value start, Value length);
/// New bytes with the contents of these.
Value cloneBytes(Emitter &emit, Value bytes);
/// Repeats the scalar `value`.
Result<void> fillBytes(Emitter &emit, Value bytes, Value start, Value length, Value value);

/// A tensor, vector or scalar type, with the values of its dynamic sizes.
class SizedType {
public:
  /// Fails where the sizes do not fit, and for a tensor that has a tiled layout.
  static Result<SizedType> of(mlir::Type type, mlir::ValueRange dynamicSizes = {});
  /// That of a tensor.
  static Result<SizedType> of(Emitter &emit, Value tensor);

  mlir::RankedTensorType tensor() const { return type_; }
  mlir::MemRefType memref() const;
  const Values &dynamicSizes() const { return sizes_; }
  llvm::SmallVector<mlir::OpFoldResult> sizes() const;

  /// IREE packs smaller elements, which a view cannot. countBytes() asks this itself.
  Result<void> requireWholeBytes() const;
  Result<Value> countBytes(Emitter &emit) const;
  Value view(Emitter &emit, Value bytes, Value offset = {}) const;
  Value read(Emitter &emit, Value bytes, Value offset = {}) const;
  void write(Emitter &emit, Value tensor, Value bytes, Value offset = {}) const;

private:
  mlir::RankedTensorType type_;
  Values sizes_;
};

/// Stores `tensor` in a memref of its shape.
void materialize(Emitter &emit, Value tensor, Value buffer);

/// New bytes that hold `tensor`: `count` of them, or else just enough.
Result<Value> bytesOfTensor(Emitter &emit, Value tensor, Value count = {});

/// Likewise for a constant, or for an array of constants that lie one after the other.
Result<Value> bytesOfConstant(Emitter &emit, mlir::Attribute constant, Value count = {});

/// The part of `tensor` of this type from `starts` on, and `tensor` with that part replaced.
Result<Value> extractSlice(Emitter &emit, Value tensor, mlir::ValueRange starts,
                           const SizedType &part);
Result<Value> insertSlice(Emitter &emit, Value part, Value tensor, mlir::ValueRange starts);

} // namespace irscope::iree
