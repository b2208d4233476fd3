#include "replay/run/emulator/shadow/WarpShadow.h"

#include "replay/run/emulator/machine/AddressMap.h"
#include "replay/run/emulator/machine/Warp.h"

namespace irscope::emulator {
namespace {

constexpr unsigned parameterShift = 32;

} // namespace

WarpShadow::WarpShadow(Warp &warp, ShadowMemory &memory, std::vector<ShadowCell> &shared)
    : warp_(warp), memory_(memory), shared_(shared), threads_(warp.program().lanes) {}

uint64_t WarpShadow::addressOfParameter(uint64_t number) {
  return windowBase(Space::Param) + ((number + 1) << parameterShift);
}

ShadowCells WarpShadow::cellsOnChip(unsigned lane, Space space, uint64_t address, uint64_t bytes) {
  switch (space) {
  case Space::Shared:
    return ShadowMemory::within(shared_, warp_.sharedOffset(address), bytes);
  case Space::Local: {
    std::vector<ShadowCell> &stack = threads_[lane].stack;
    if (stack.size() < warp_.stackTop(lane))
      stack.resize(warp_.stackTop(lane));
    return ShadowMemory::within(stack, address, bytes);
  }
  case Space::Param:
    if (const uint64_t number = (address >> parameterShift) - 1; number < memory_.parameters.size())
      return ShadowMemory::within(memory_.parameters[number], static_cast<uint32_t>(address),
                                  bytes);
    return {};
  default:
    return {};
  }
}

void WarpShadow::clearStackFrom(unsigned lane, uint64_t offset) {
  std::vector<ShadowCell> &stack = threads_[lane].stack;
  stack.resize(std::min<size_t>(stack.size(), offset));
}

void WarpShadow::noteAccess(unsigned lane, Space space, uint64_t address, uint64_t bytes,
                            Access access) {
  const ShadowCells touched = cells(lane, space, address, bytes);
  ShadowCell written = 0;
  if ((openLanes & laneBit(lane)) != 0) {
    Thread &thread = threads_[lane];
    if (access == Access::Read)
      thread.read = std::max(thread.read, causeOf(touched));
    if (const shadow::Cause cause = std::max(thread.read, thread.given); cause != 0)
      written = cause | cellBits;
  }
  if (access == Access::Read)
    return;
  for (ShadowCell &cell : touched) {
    if (cell == written)
      continue;
    if ((cell & shadow::deadFlag) != 0)
      fail(lane, fmt::format("a store writes to a stack object that is dead since {}",
                             memory_.textOf(cell)));
    cell = written;
  }
}

void WarpShadow::fail(unsigned lane, std::string_view what) {
  throw LaneFailure{{ErrorKind::Fault, fmt::format("{}{}", undefinedBehaviour, what)},
                    lane,
                    LaneFailure::Cause::Undefined};
}

} // namespace irscope::emulator
