#pragma once

#include "replay/run/ptx/PtxType.h"

#include <array>
#include <vector>

namespace irscope::emulator {

struct MatrixElement;

/// A matrix that is spread over the registers of a warp.
struct Fragment {
  /// A float type, or for an integer of any size S32 or U32.
  ptx::Type type = ptx::Type::None;
  unsigned elementBits = 0;
  /// The slots of the registers.
  std::vector<uint32_t> registers;
  /// The position in the matrix of a lane's element is the sum of one of each of these. A lane's
  /// elements count from the low bits of its first register.
  std::array<uint16_t, 32> lanePositions{};
  std::vector<uint16_t> elementPositions;
  /// Where it is made of squares as in Squares.h, how far apart their lines lie; else 0.
  unsigned squareStride = 0;
  bool hasTransposedSquares = false;
  /// Null where only the bits matter.
  const MatrixElement *element = nullptr;

  unsigned elementsPerRegister() const { return elementBits < 32 ? 32 / elementBits : 1; }
};

/// The slots of the operands that scale A or B: four scales in each lane, the first byte to take,
/// and which lanes of each group of four give theirs.
struct ScaleOperands {
  uint32_t scales = 0, byte = 0, lanes = 0;
};

/// What a matrix instruction works on. A load or a move uses only `d`, and a store only `a`.
struct MatrixOperation {
  Fragment a, b, c, d;
  /// A product is of `batches` pairs of matrices, m by k and k by n. In memory there are m lines of
  /// n elements.
  unsigned m = 0, n = 0, k = 0;
  unsigned batches = 1;
  /// Every register that it reads, and that it writes.
  std::vector<uint32_t> inputs, outputs;
  /// How many scales a row of A or a column of B has; 0 unless the product is block-scaled.
  unsigned scaleCount = 0;
  ScaleOperands aScales, bScales;
};

} // namespace irscope::emulator
