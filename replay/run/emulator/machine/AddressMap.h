#pragma once

#include "replay/run/ptx/PtxType.h"

#include <cstdint>

/// Global addresses are generic addresses. The other spaces count from zero, and each shows through
/// a window far above any global address.
namespace irscope::emulator {

/// Each global allocation lies in the middle of this many addresses.
inline constexpr uint64_t allocationStride = uint64_t{1} << 37;

inline constexpr uint64_t firstWindowTag = 0x7f00;

/// The generic address of a space's address 0. It lies in the middle of the window, so that an
/// address just below it still counts as a miss of this space.
constexpr uint64_t windowBase(ptx::Space space) {
  if (space == ptx::Space::Generic || space == ptx::Space::Global)
    return 0;
  return (firstWindowTag + static_cast<uint64_t>(space)) << 48 | uint64_t{1} << 47;
}

constexpr ptx::Space spaceOf(uint64_t genericAddress) {
  const uint64_t index = (genericAddress >> 48) - firstWindowTag;
  const bool inWindow = index >= static_cast<uint64_t>(ptx::Space::Shared) &&
                        index <= static_cast<uint64_t>(ptx::Space::Param);
  return inWindow ? static_cast<ptx::Space>(index) : ptx::Space::Global;
}

/// A function's address is this plus its number in the module.
inline constexpr uint64_t firstFunctionAddress = uint64_t{0x7e00} << 48;

/// `alignment` is a power of two.
constexpr uint64_t alignUp(uint64_t value, uint64_t alignment) {
  return (value + alignment - 1) & -alignment;
}

} // namespace irscope::emulator
