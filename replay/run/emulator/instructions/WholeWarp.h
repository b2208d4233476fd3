#pragma once

#include "replay/run/emulator/instructions/Lanewise.h"

namespace irscope::emulator {

using Offsets = std::array<uint32_t, warpSize>;

/// The short way for a whole warp that stays in one allocation or shared variable, and has no
/// undefined bits to follow. Gives that memory and each lane's offset in it, or else null.
template <uint64_t bytes>
INLINED inline std::pair<std::byte *, Space>
findTogether(Warp &warp, const Instruction &instruction, Access access, Offsets &offsets) {
  if (warp.taint() != nullptr || warp.watches(access))
    return {};
  const uint64_t *const base = warp.lanes(instruction.in[0]);
  const uint64_t addressMask = lowBits(instruction.modes.narrowAddress ? 32 : 64);
  const auto [window, space] =
      warp.locate(0, instruction.modes.space, (base[0] + instruction.offset) & addressMask, bytes,
                  bytes, access);
  if (space == Space::Local || window.bytes.size() >> 32 != 0)
    return {};

  constexpr uint64_t topBit = uint64_t{1} << 63;
  const uint64_t last = window.bytes.size() - bytes;
  // An offset out of bounds sets the top bit of itself or of its distance from the last one.
  uint64_t strays = window.address % bytes;
  for (unsigned lane = 0; lane < warpSize; ++lane) {
    const uint64_t offset = ((base[lane] + instruction.offset) & addressMask) - window.address;
    strays |= offset | ((last - offset) & topBit);
    offsets[lane] = offset;
  }
  if ((strays & (topBit | (bytes - 1))) != 0)
    return {};
  return {window.bytes.data(), space};
}

template <uint64_t bytes>
[[gnu::always_inline]] inline bool readSharedTogether(Warp &warp, const Instruction &instruction,
                                                      const std::byte *variable, Offsets offsets) {
  SharedMemory &shared = warp.shared();
  const uint32_t start = variable - shared.data();
  for (uint32_t &offset : offsets)
    offset += start;
  return shared.readTogether<bytes>(shared.touch(warp.threadOf(0), instruction), offsets);
}

} // namespace irscope::emulator
