#pragma once

#include <cstdint>

namespace irscope::emulator {

/// How TMA and the tensor cores permute the pieces of each 128-byte line of shared memory: by the
/// number of the line, so that a column of a tile spreads over all banks.
struct Swizzle {
  /// Of a row of the tile: 32, 64 or 128, or the size of a piece for none.
  unsigned rowBytes = 16;
  unsigned pieceBytes = 16;
  /// The line at which the pattern begins.
  unsigned firstLine = 0;

  uint32_t apply(uint32_t address) const {
    return address ^ ((address / 128 - firstLine) % (rowBytes / pieceBytes) * pieceBytes);
  }
};

/// TMA and the tensor cores move shared memory in chunks of this many bytes.
inline constexpr unsigned chunkBytes = 16;

} // namespace irscope::emulator
