#include "replay/run/emulator/checks/ThreadOrder.h"

#include <algorithm>
#include <fmt/format.h>

namespace irscope::emulator {
namespace {

using Time = ThreadOrder::Time;

constexpr Time never = (Time{1} << Touch::timeBits) - 1;
/// A prime, so that no stride of a power of two comes back soon.
constexpr size_t wordChannels = 509;

void learn(std::span<Time> learner, std::span<const Time> source) {
  for (size_t index = 0; index < source.size(); ++index)
    learner[index] = std::max(learner[index], source[index]);
}

ThreadOrder::VectorClock &withRoom(ThreadOrder::VectorClock &clock, size_t size) {
  if (clock.size() < size)
    clock.resize(size);
  return clock;
}

} // namespace

ThreadOrder::ThreadOrder(const Program &program, const ClusterShape &shape)
    : program_(&program), shape_(shape), warps_(shape.warps(), VectorClock(shape.warps())),
      lanes_(shape.warps() * warpSize), words_(wordChannels) {}

bool ThreadOrder::startCluster() {
  const bool goesOn = now_ < never / 4;
  if (!goesOn) {
    const bool mattered = matters;
    *this = ThreadOrder(*program_, shape_);
    matters = mattered;
  }
  usesQueues_ = false;
  start_ = settled_ = tick();
  return goesOn;
}

Time ThreadOrder::tick() {
  if (now_ < never - 1)
    return ++now_;
  // The clock has run out.
  giveUp();
  return never;
}

void ThreadOrder::giveUp() {
  now_ = never - 1;
  settled_ = start_ = never;
}

bool ThreadOrder::isFenced(Touch earlier, unsigned thread) const {
  return earlier.time < start_ ||
         earlier.time < at(warps_[thread / warpSize], warps_.size() + earlier.agent / warpSize);
}

void ThreadOrder::syncBlock() {
  if (shape_.blocks() == 1 && !usesQueues_)
    settled_ = tick();
}

void ThreadOrder::syncLanes(unsigned warp, LaneMask members, LaneMask live) {
  const Time time = tick();
  if (members == live) {
    warps_[warp][warp] = time;
    return;
  }
  LaneClock *const lanes = &lanes_[warp * warpSize];
  LaneClock joined{};
  forLanes(members, [&](unsigned lane) { learn(joined, lanes[lane]); });
  forLanes(members | ~live, [&](unsigned lane) { joined[lane] = time; });
  forLanes(members, [&](unsigned lane) { lanes[lane] = joined; });
}

void ThreadOrder::fenceProxy(unsigned warp) {
  const size_t count = warps_.size();
  const std::span<Time> clock = withRoom(warps_[warp], 2 * count);
  learn(clock.subspan(count), clock.first(count));
  clock[count + warp] = tick();
}

void ThreadOrder::release(unsigned warp, VectorClock &channel) {
  learn(withRoom(channel, warps_[warp].size()), warps_[warp]);
  channel[warp] = tick();
}

void ThreadOrder::acquire(unsigned warp, const VectorClock &channel) {
  learn(withRoom(warps_[warp], channel.size()), channel);
}

void ThreadOrder::finish(unsigned queue, Time end, VectorClock &channel) const {
  Time &known = withRoom(channel, placeOfQueue(queue) + 1)[placeOfQueue(queue)];
  known = std::max(known, end);
}

std::string ThreadOrder::describe(Touch touch, std::string_view kind) const {
  const std::string statement = touch.origin == Touch::unknownOrigin
                                    ? "a later statement"
                                    : emulator::describe(program_->origins[touch.origin]);
  if (touch.agent >= firstQueue)
    return fmt::format("the asynchronous {} of {}", kind, statement);
  return fmt::format("the {} of {} in {}", kind, shape_.describeThread(touch.agent), statement);
}

} // namespace irscope::emulator
