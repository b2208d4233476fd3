#include "replay/run/emulator/machine/AddressMap.h"
#include "replay/run/emulator/machine/Warp.h"
#include "replay/run/emulator/slice/WarpRecorder.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

bool isReadOnly(Space space) {
  return space == Space::Const || space == Space::Param;
}

std::string nameOf(const Monitor &monitor, uint64_t address) {
  return monitor.describeAddress ? monitor.describeAddress(address) : "";
}

} // namespace

std::pair<unsigned, uint64_t> Warp::blockNear(uint64_t address, bool generic) const {
  const uint64_t named = (address + sharedVariableGap) >> rankShift;
  if ((generic || current_->modes.acrossCluster) && named < context_.shape.blocks())
    return {named, named << rankShift};
  // An address of the block's own memory may lack the rank.
  return {rank_, named == 0 ? 0 : rank_ << rankShift};
}

MemoryWindow Warp::windowNear(unsigned lane, Space space, uint64_t address, bool generic) {
  switch (space) {
  case Space::Local:
    return {0, {stacks_[lane].local.data(), stacks_[lane].top}};
  case Space::Shared: {
    const auto [rank, base] = blockNear(address, generic);
    const SharedVariable &variable = shared().variableNear(address - base);
    return {base + variable.offset,
            {shared().data() + rank * shared().blockStride() + variable.offset, variable.bytes}};
  }
  case Space::Const:
    return {0, context_.constants};
  default:
    return {0, context_.parameters};
  }
}

std::string Warp::describeOffset(unsigned lane, Space space, uint64_t address) {
  const Space actual = space == Space::Generic ? spaceOf(address) : space;
  if (actual == Space::Global) {
    if (std::string named = nameOf(monitor(), address); !named.empty())
      return named;
    const MemoryWindow window = context_.window(address, Access::Read).value();
    return fmt::format("offset {} of the {}-byte allocation at {:#x}", address - window.address,
                       window.bytes.size(), window.address);
  }
  const bool generic = space == Space::Generic;
  address -= generic ? windowBase(actual) : 0;
  const MemoryWindow window = windowNear(lane, actual, address, generic);
  return fmt::format(
      "offset {} of {}", static_cast<int64_t>(address - window.address),
      actual == Space::Shared
          ? describe(shared().variableNear(address - blockNear(address, generic).second))
          : fmt::format("the {} bytes of {} memory", window.bytes.size(), ptx::nameOf(actual)));
}

Result<Warp::Region> Warp::regionAt(unsigned lane, Space space, uint64_t address, Access access) {
  const Space actual = space == Space::Generic ? spaceOf(address) : space;
  if (actual == Space::Global)
    return Region{TRY(context_.window(address, access))};

  const uint64_t base = space == Space::Generic ? windowBase(actual) : 0;
  MemoryWindow window = windowNear(lane, actual, address - base, space == Space::Generic);
  window.address += base;
  if (address - window.address >= window.bytes.size())
    return fail(ErrorKind::Fault, "out of bounds, at {}", describeOffset(lane, space, address));
  if (access == Access::Write && isReadOnly(actual))
    return fail(ErrorKind::Fault, "read-only, at {}", describeOffset(lane, space, address));
  if (actual == Space::Shared)
    if (const unsigned rank = blockNear(address - base, space == Space::Generic).first;
        context_.unfinishedWarps[rank] == 0)
      return fail(ErrorKind::Fault, "the cluster's block {} has exited, and {} with it", rank,
                  describeOffset(lane, space, address));
  return Region{window, actual};
}

template <typename Visit>
void Warp::forChannels(const Instruction &access, LaneMask mask, const uint64_t *bases,
                       Visit visit) {
  ThreadOrder &order = shared().order();
  if (!order.matters)
    return;
  const Modes &modes = access.modes;
  const unsigned bytes = ptx::bytesOf(modes.type) * modes.vectorWidth;
  std::optional<uint64_t> last;
  forLanes(mask, [&](unsigned lane) {
    uint64_t address = bases[lane] + access.offset;
    address =
        (modes.narrowAddress ? static_cast<uint32_t>(address) : address) + windowBase(modes.space);
    if (std::exchange(last, address) != address)
      for (unsigned start = 0; start < bytes; start += 4)
        visit(order, order.channelAt(address + start));
  });
}

void Warp::releaseAt(const Instruction &access, LaneMask mask, const uint64_t *bases) {
  forChannels(access, mask, bases, [&](ThreadOrder &order, ThreadOrder::VectorClock &channel) {
    order.release(number(), channel);
  });
}

void Warp::acquireAt(const Instruction &access, LaneMask mask, const uint64_t *bases) {
  forChannels(access, mask, bases, [&](ThreadOrder &order, ThreadOrder::VectorClock &channel) {
    order.acquire(number(), channel);
  });
}

Warp::Region Warp::lookUp(unsigned lane, Space space, uint64_t address, uint64_t bytes,
                          uint64_t alignment, Access access) {
  const bool aligned = (address & (alignment - 1)) == 0;
  const auto holds = [&](const MemoryWindow &window) {
    const uint64_t offset = address - window.address;
    return offset < window.bytes.size() && bytes <= window.bytes.size() - offset && aligned;
  };
  // Unoptimized code keeps every variable on the stack, and each lane comes here for it.
  if (space == Space::Local || space == Space::Generic) {
    const MemoryWindow stack{space == Space::Local ? 0 : windowBase(Space::Local),
                             windowNear(lane, Space::Local, 0, false).bytes};
    if (holds(stack))
      return {stack, Space::Local};
  }
  std::optional<uint64_t> touched;
  if (!monitor().touched.empty() && (space == Space::Global || space == Space::Generic))
    touched = monitor().touched.note(address, bytes);
  const Result<Region> region = regionAt(lane, space, address, access);
  if (region && holds(region->window)) [[likely]] {
    const MemoryWindow &whole = region->window;
    const Region found = touched ? Region{{whole.address, whole.bytes.first(*touched)}} : *region;
    if (auto &recent = recentWindows_[access == Access::Write];
        found.space == Space::Global && keepsWindows_)
      recent[windowCount_++ % recent.size()] = found.window;
    return found;
  }

  if (!region && region.error().kind != ErrorKind::Fault)
    throw LaneFailure{region.error(), lane, LaneFailure::Cause::External};
  const std::string what = fmt::format("{} of {} byte{}", access == Access::Read ? "read" : "write",
                                       bytes, bytes == 1 ? "" : "s");
  const bool isGlobal = (space == Space::Generic ? spaceOf(address) : space) == Space::Global;
  std::string message;
  if (region)
    message = fmt::format("{} {} at {}", aligned ? "out-of-bounds" : "misaligned", what,
                          describeOffset(lane, space, address));
  else if (const std::string named = isGlobal ? nameOf(monitor(), address) : "";
           !named.empty() && !program_.isHost())
    message = fmt::format("invalid {}: out of bounds, at {}", what, named);
  else
    message = fmt::format("invalid {}: {}", what, region.error().message);
  throw LaneFailure{.error = {ErrorKind::Fault, std::move(message)},
                    .lane = lane,
                    .address = isGlobal ? std::optional(address) : std::nullopt};
}

bool Warp::isWatching(Access access) const {
  return (shadow_ && shadow_->watches(access)) || (recorder_ && recorder_->watches(access));
}

void Warp::noteAccess(unsigned lane, Space space, uint64_t address, uint64_t bytes, Access access) {
  if (shadow_ && shadow_->watches(access))
    shadow_->noteAccess(lane, space, address, bytes, access);
  recordAccess(lane, space, address, bytes, access);
}

void Warp::recordAccess(unsigned lane, Space space, uint64_t address, uint64_t bytes,
                        Access access) {
  if (recorder_)
    recorder_->noteAccess(lane, space, address, bytes, access);
}

uint64_t Warp::pushLocal(unsigned lane, uint64_t bytes, uint64_t alignment) {
  Stack &stack = stacks_[lane];
  const uint64_t limit = context_.stackByteLimit;
  const uint64_t start = alignUp(stack.top, alignment);
  if (bytes > limit || start + bytes + stack.savedRegisters.size() * sizeof(uint64_t) > limit)
    fault(lane, fmt::format("stack overflow: a thread may have {} bytes of local memory", limit));

  spend(stepsFor::copying(start + bytes - stack.top));
  stacksUsed_ = true;
  if (taint_)
    taint_->clearStackFrom(lane, stack.top);
  if (shadow_)
    shadow_->clearStackFrom(lane, stack.top);
  const uint64_t top = start + bytes;
  if (top > stack.local.size())
    stack.local.resize(top);
  // MLIR's gpu.printf stores a narrow integer as it is, and counts on zeros in the rest of its
  // word.
  std::fill(stack.local.begin() + stack.top, stack.local.begin() + top,
            program_.kernelPrints ? std::byte{0} : poisonByte);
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
