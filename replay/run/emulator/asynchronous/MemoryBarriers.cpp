#include "replay/run/emulator/asynchronous/MemoryBarriers.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

using Bytes = std::array<std::byte, 8>;

constexpr auto liveMark = std::bit_cast<Bytes>(uint64_t{0xfff7'1234'fff7'abcd});
constexpr auto deadMark = std::bit_cast<Bytes>(~uint64_t{0});
constexpr uint32_t countLimit = (1 << 20) - 1;

uint64_t offsetOf(const MemoryBarrier::User &user, Space space, uint64_t address) {
  const auto [window, actual] =
      user.warp.locate(user.lane, space, address, sizeof(Bytes), sizeof(Bytes), Access::Write);
  if (actual != Space::Shared)
    Warp::fault(user.lane, "an mbarrier must lie in shared memory");
  return &window.bytes[address - window.address] - user.warp.shared().data();
}

Touch touchOf(const MemoryBarrier::User &user, bool strong) {
  Touch touch = user.warp.shared().touch(user.warp.threadOf(user.lane), user.instruction);
  touch.strong = strong;
  return touch;
}

std::string statementOf(Warp &warp, const Instruction *instruction) {
  return describe(warp.program().origins[instruction->origin]);
}

} // namespace

void MemoryBarrier::initialize(const User &user, uint32_t count) {
  if (count == 0 || count > countLimit)
    Warp::fault(user.lane,
                fmt::format("an mbarrier counts 1 to {} arrivals, not {}", countLimit, count));
  *this = {offset_, queue_};
  expected_ = pending_ = count;
  initializer_ = &user.instruction;
}

uint64_t MemoryBarrier::arrive(const User &user, uint32_t count, bool drops) {
  if (count > pending_)
    Warp::fault(user.lane, fmt::format("an arrival too many: {}", explain(user.warp).text));
  const uint64_t state = uint64_t{pending_} << 32 | phase_;
  expected_ -= drops ? count : 0;
  pending_ -= count;
  lastArrival_ = &user.instruction;
  signal(user);
  return state;
}

void MemoryBarrier::expectBytes(const User &user, uint32_t bytes) {
  if (bytes > countLimit)
    Warp::fault(user.lane,
                fmt::format("an mbarrier counts up to {} bytes, not {}", countLimit, bytes));
  announcedBytes_ += bytes;
  announcer_ = &user.instruction;
  signal(user);
}

void MemoryBarrier::deliverBytes(const User &user, uint32_t bytes) {
  deliveredBytes_ += bytes;
  deliverer_ = &user.instruction;
  signal(user);
}

void MemoryBarrier::track(const User &user, unsigned queue) {
  ThreadOrder &order = user.warp.shared().order();
  order.finish(queue, order.tick(), open_);
}

void MemoryBarrier::signal(const User &user) {
  ThreadOrder &order = user.warp.shared().order();
  order.release(user.warp.number(), open_);
  user.warp.context().stirred = true;
  // On a GPU the bytes trickle in, so a count that is too low ends the phase on their way.
  const bool overran = user.warp.inLockstep() && deliveredBytes_ > announcedBytes_;
  if (pending_ != 0 || (announcedBytes_ != deliveredBytes_ && !overran))
    return;
  track(user, queue_);
  ended_ = open_;
  ++phase_;
  pending_ = expected_;
  announcedBytes_ = deliveredBytes_ = 0;
}

Stall::Reason MemoryBarrier::explain(Warp &warp) const {
  const std::string phase =
      fmt::format("phase {} of the mbarrier at {}", phase_, warp.shared().describeOffset(offset_));
  const auto by = [&](uint64_t bytes, const Instruction *instruction) {
    return bytes == 0 ? "" : ", the last of them by " + statementOf(warp, instruction);
  };
  const std::string bytes = fmt::format("{} bytes were announced{}, and {} have come{}",
                                        announcedBytes_, by(announcedBytes_, announcer_),
                                        deliveredBytes_, by(deliveredBytes_, deliverer_));
  if (announcedBytes_ != deliveredBytes_ && (pending_ == 0 || announcedBytes_ != 0))
    return {fmt::format("wrong transaction count in {}: {}", phase, bytes), pending_ == 0 ? 4 : 3};
  const uint32_t arrived = expected_ - pending_;
  return {fmt::format("{} has {} of the {} arrivals that {} asks for{}{}", phase, arrived,
                      expected_, statementOf(warp, initializer_), by(arrived, lastArrival_),
                      deliveredBytes_ != 0 ? "; " + bytes : ""),
          arrived != 0 || deliveredBytes_ != 0 ? 2 : 1};
}

void MemoryBarriers::initialize(const User &user, Space space, uint64_t address, uint32_t count) {
  const uint64_t offset = offsetOf(user, space, address);
  const unsigned agent = firstAgent_ + barriers_.size();
  if (agent == firstQueue + queueLimit)
    throw LaneFailure{
        {ErrorKind::Unsupported, fmt::format("a cluster may have {} mbarriers", barriers_.size())},
        user.lane};
  MemoryBarrier &barrier = barriers_.try_emplace(offset, offset, agent).first->second;
  // All threads may initialize one barrier alike, but only until one of them has used it.
  if (!barrier.isUnused())
    invalidate(user, space, address);
  user.warp.shared().write(touchOf(user, false), offset, liveMark, nullptr);
  barrier.initialize(user, count);
}

bool MemoryBarriers::exists(const User &user, Space space, uint64_t address) const {
  return barriers_.contains(offsetOf(user, space, address));
}

void MemoryBarriers::invalidate(const User &user, Space space, uint64_t address) {
  user.warp.shared().write(touchOf(user, false), offsetOf(user, space, address), deadMark, nullptr);
}

MemoryBarrier &MemoryBarriers::at(const User &user, Space space, uint64_t address) {
  SharedMemory &shared = user.warp.shared();
  const uint64_t offset = offsetOf(user, space, address);
  const auto found = barriers_.find(offset);
  if (found == barriers_.end())
    Warp::fault(user.lane, fmt::format("no `mbarrier.init` has come before this use of {}",
                                       shared.describeOffset(offset)));
  shared.read(touchOf(user, true), offset, sizeof(Bytes));
  const auto [mark, held] = std::mismatch(liveMark.begin(), liveMark.end(), shared.data() + offset);
  if (mark != liveMark.end())
    Warp::fault(
        user.lane,
        fmt::format("the mbarrier at {} is gone since {}", shared.describeOffset(offset),
                    shared.order().describe(shared.lastWriter(held - shared.data()), "write")));
  return found->second;
}

} // namespace irscope::emulator
