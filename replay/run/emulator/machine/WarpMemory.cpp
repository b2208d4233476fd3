#include "replay/run/emulator/machine/AddressMap.h"
#include "replay/run/emulator/machine/Warp.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

bool isReadOnly(Space space) {
  return space == Space::Const || space == Space::Param;
}

std::string describeOffset(Space space, uint64_t offset, size_t size) {
  return fmt::format("offset {} of the {} bytes of {} memory", static_cast<int64_t>(offset), size,
                     ptx::nameOf(space));
}

[[noreturn, gnu::cold]] void refuseAccess(unsigned lane, Space space, uint64_t address,
                                          uint64_t bytes, Access access,
                                          const Result<Warp::Region> &region) {
  const std::string what = fmt::format("{} of {} byte{}", access == Access::Read ? "read" : "write",
                                       bytes, bytes == 1 ? "" : "s");
  if (!region && region.error().kind != ErrorKind::Fault)
    throw LaneFailure{region.error(), lane, true};
  if (!region)
    Warp::fault(lane, fmt::format("invalid {}: {}", what, region.error().message));

  const MemoryWindow &window = region->window;
  const uint64_t offset = address - window.address;
  const Space actual = space == Space::Generic ? spaceOf(address) : space;
  const std::string where = actual == Space::Global
                                ? fmt::format("offset {} of the {}-byte allocation at {:#x}",
                                              offset, window.bytes.size(), window.address)
                                : describeOffset(actual, offset, window.bytes.size());
  Warp::fault(lane,
              fmt::format("{} {} at {}", address % bytes != 0 ? "misaligned" : "out-of-bounds",
                          what, where));
}

} // namespace

std::span<std::byte> Warp::windowOf(unsigned lane, Space space) {
  switch (space) {
  case Space::Local:
    return {stacks_[lane].local.data(), stacks_[lane].top};
  case Space::Shared:
    return surroundings_.shared;
  case Space::Const:
    return surroundings_.constants;
  default:
    return surroundings_.parameters;
  }
}

Result<Warp::Region> Warp::regionAt(unsigned lane, Space space, uint64_t address, Access access) {
  const Space actual = space == Space::Generic ? spaceOf(address) : space;
  if (actual == Space::Global)
    return Region{TRY(surroundings_.window(address, access))};

  const MemoryWindow window{space == Space::Generic ? windowBase(actual) : 0,
                            windowOf(lane, actual)};
  const uint64_t offset = address - window.address;
  if (offset >= window.bytes.size())
    return fail(ErrorKind::Fault, "out of bounds, at {}",
                describeOffset(actual, offset, window.bytes.size()));
  if (access == Access::Write && isReadOnly(actual))
    return fail(ErrorKind::Fault, "read-only, at {}",
                describeOffset(actual, offset, window.bytes.size()));
  return Region{window, actual == Space::Local};
}

Warp::Region Warp::locate(unsigned lane, Space space, uint64_t address, uint64_t bytes,
                          Access access) {
  const auto holds = [&](const MemoryWindow &window) {
    const uint64_t offset = address - window.address;
    return offset < window.bytes.size() && bytes <= window.bytes.size() - offset &&
           (address & (bytes - 1)) == 0;
  };
  // Unoptimized code keeps every variable on the stack, and each lane comes here for it.
  if (space == Space::Local || space == Space::Generic) {
    const MemoryWindow stack{space == Space::Local ? 0 : windowBase(Space::Local),
                             windowOf(lane, Space::Local)};
    if (holds(stack))
      return {stack, true};
  }
  const Result<Region> region = regionAt(lane, space, address, access);
  if (!region || !holds(region->window))
    refuseAccess(lane, space, address, bytes, access, region);
  return *region;
}

uint64_t Warp::pushLocal(unsigned lane, uint64_t bytes, uint64_t alignment) {
  Stack &stack = stacks_[lane];
  const uint64_t limit = surroundings_.stackByteLimit;
  const uint64_t start = alignUp(stack.top, alignment);
  if (bytes > limit || start + bytes + stack.savedRegisters.size() * sizeof(uint64_t) > limit)
    fault(lane, fmt::format("stack overflow: a thread may have {} bytes of local memory", limit));

  stacksUsed_ = true;
  const uint64_t top = start + bytes;
  if (top > stack.local.size())
    stack.local.resize(top);
  std::fill(stack.local.begin() + stack.top, stack.local.begin() + top, poisonByte);
  stack.top = top;
  return start;
}

void Warp::popLocal(unsigned lane, uint64_t top) {
  Stack &stack = stacks_[lane];
  const uint64_t floor =
      stack.calls.empty() ? program_.entryFrameBytes : stack.calls.back().frameEnd;
  if (top < floor || top > stack.top)
    fault(lane, fmt::format("the stack pointer {:#x} was not saved in this call", top));
  stack.top = top;
}

} // namespace irscope::emulator
