#include "replay/run/emulator/monitor/TouchedBytes.h"

#include "replay/run/emulator/machine/AddressMap.h"

#include <algorithm>
#include <atomic>

namespace irscope::emulator {
namespace {

constexpr uint64_t granule = 16;
/// Keeps the end of an access from wrapping around.
constexpr uint64_t longestAccess = uint64_t{1} << 62;

} // namespace

void TouchedBytes::watch(size_t argument, uint64_t address, uint64_t bytes) {
  watched_.push_back({argument, address, bytes});
}

std::optional<uint64_t> TouchedBytes::note(uint64_t address, uint64_t bytes) {
  for (Watched &watched : watched_) {
    const uint64_t offset = address - watched.address;
    if (offset >= allocationStride / 2 || bytes == 0)
      continue;
    const uint64_t end = offset + std::min(bytes, longestAccess);
    const uint64_t rounded = alignUp(end, granule);
    const uint64_t reached = end <= watched.bytes ? std::min(rounded, watched.bytes) : rounded;

    const std::atomic_ref touched(watched.touched);
    uint64_t known = touched.load(std::memory_order_relaxed);
    while (known < reached && !touched.compare_exchange_weak(known, reached)) {
    }
    return std::min(std::max(known, reached), watched.bytes);
  }
  return std::nullopt;
}

std::vector<uint64_t> TouchedBytes::byArgument(size_t argumentCount) const {
  std::vector<uint64_t> ends(argumentCount);
  for (const Watched &watched : watched_)
    ends[watched.argument] = watched.touched;
  return ends;
}

} // namespace irscope::emulator
