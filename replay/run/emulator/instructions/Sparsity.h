#pragma once

#include "replay/run/emulator/machine/Warp.h"

/// The metadata of a sparse A, which `mma`, `wgmma` and `tcgen05.mma` share. Throws LaneFailure.
namespace irscope::emulator {

/// A row is made of groups, of which half the elements are kept. Four bits say which.
struct Sparsity {
  /// Of a group: 1, 2 or 4.
  unsigned kept = 0;
  /// The second place of a group must lie after its first.
  bool ordered = false;

  /// For elements that take this many bits in a register.
  static Sparsity of(unsigned bits, bool ordered = false) {
    return {bits == 32 ? 1U : bits == 4 ? 4U : 2U, ordered};
  }

  /// Sets the columns that one group's kept elements stand in. Both spans begin with its row.
  /// `lane` gave the metadata, which is in the low bits of `field`.
  void place(std::span<const float> values, std::span<uint8_t> columns, unsigned group,
             uint32_t field, unsigned lane) const;
};

/// Sets the column of each kept element of a warp's 16 rows. `selector` says which lanes of each
/// four give their `metadata`.
void readMetadata(const uint64_t *metadata, unsigned selector, unsigned bits, bool ordered,
                  std::span<const float> values, std::span<uint8_t> columns);

} // namespace irscope::emulator
