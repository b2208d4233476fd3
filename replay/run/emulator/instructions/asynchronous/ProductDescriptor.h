#pragma once

#include "replay/run/emulator/instructions/asynchronous/Factors.h"

namespace irscope::emulator {

/// The `.kind` of a `tcgen05.mma`. Those from Mxf8f6f4 on are block-scaled.
enum class ProductKind : uint8_t { F16, Tf32, F8f6f4, I8, Mxf8f6f4, Mxf4, Mxf4nvf4 };

/// What the instruction descriptor of a `tcgen05.mma` says.
struct ProductDescriptor {
  struct Operand {
    FactorType type;
    bool negated = false;
    bool transposed = false;
    /// Where its scales begin in a word of tensor memory.
    unsigned scaleByte = 0;
  };

  Operand a, b;
  Type accumulator = Type::F32;
  bool saturates = false;
  bool sparse = false;
  /// How many columns past its address the metadata of a sparse A lies.
  unsigned selector = 0;
  ScaleFormat scaleFormat{};
  /// Of all the blocks that take part.
  unsigned m = 0, n = 0;
};

/// Fails with Fault where PTX has no such product, and with Unsupported where the emulator lacks
/// it.
Result<ProductDescriptor> readProductDescriptor(uint32_t bits, ProductKind kind, unsigned blocks,
                                                bool sparse);
/// The same for a matrix in shared memory.
Result<SharedMatrix> readMatrixDescriptor(uint64_t bits, bool transposed);

} // namespace irscope::emulator
