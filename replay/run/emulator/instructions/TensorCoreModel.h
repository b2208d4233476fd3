#pragma once

#include "replay/run/emulator/instructions/TensorCore.h"

namespace irscope::emulator {

/// How tensor cores sum. They take a block of exact products and the sum so far, cut each term to a
/// multiple of one unit that the largest exponent sets, add without error, and round.
struct TensorCoreModel {
  /// The products in a block.
  unsigned blockTerms = 0;
  /// The unit lies this many bits below the largest exponent.
  int alignmentBits = 0;
  /// An f32 sum is cut to this many bits of fraction. An f16 sum rounds to nearest.
  int sumBits = 23;
  /// The largest exponent is taken to be at most this far below the accumulator's least normal one.
  int depthBits = 0;
  /// So many products are summed exactly and scaled, to make one term of the only block.
  unsigned groupTerms = 1;
  /// The card has no such instruction, so ptxas widens the factors to f16 and sums two blocks from
  /// zero: the low pair of each register, then the high. It adds C last, and rounds to nearest.
  bool widens = false;
};

TensorCoreModel modelOf(const FloatProduct &product);

} // namespace irscope::emulator
