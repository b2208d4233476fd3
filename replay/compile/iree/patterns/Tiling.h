#pragma once

#include "replay/compile/iree/patterns/Bytes.h"

namespace irscope::iree {

/// How data tiling lays a tensor out in memory, in the terms of `linalg.pack`.
class Tiling {
public:
  /// What `encoding` says of a tensor of this rank. There are no tiles where it is null, or where
  /// IREE has not resolved it yet. Fails for a layout of another kind, such as a swizzled one.
  static Result<Tiling> of(mlir::Attribute encoding, int64_t rank);

  /// Whether IREE has chosen the layout that `encoding` stands for.
  static bool isResolved(mlir::Attribute encoding);

  bool operator==(const Tiling &) const = default;

  bool isRowMajor() const;

  /// Whether a tensor of this shape may leave a part of a tile unused.
  bool mayPad(llvm::ArrayRef<int64_t> shape) const;

  SizedType packedType(Emitter &emit, const SizedType &type) const;

  /// Pads with zeros.
  Value pack(Emitter &emit, Value tensor, const SizedType &type) const;
  Value unpack(Emitter &emit, Value packed, const SizedType &type) const;

private:
  Numbers tiledAxes_;
  Numbers tileSizes_;
  Numbers outerOrder_;
};

} // namespace irscope::iree
