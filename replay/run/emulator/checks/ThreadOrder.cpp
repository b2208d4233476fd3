#include "replay/run/emulator/checks/ThreadOrder.h"

#include <algorithm>
#include <limits>

namespace irscope::emulator {
namespace {

void learn(ThreadOrder::VectorClock &learner, const ThreadOrder::VectorClock &source) {
  for (unsigned index = 0; index < warpSize; ++index)
    learner[index] = std::max(learner[index], source[index]);
}

} // namespace

ThreadOrder::Time ThreadOrder::tick() {
  constexpr Time never = std::numeric_limits<Time>::max();
  if (now_ < never - 1)
    return ++now_;
  // The clock has run out. From here on everything counts as ordered.
  return blockSync_ = never;
}

void ThreadOrder::syncBlock() {
  blockSync_ = tick();
}

void ThreadOrder::syncLanes(unsigned warp, LaneMask members, LaneMask live) {
  const Time time = tick();
  if (members == live) {
    warps_[warp][warp] = time;
    return;
  }
  VectorClock *const lanes = &lanes_[warp * warpSize];
  VectorClock joined{};
  forLanes(members, [&](unsigned lane) { learn(joined, lanes[lane]); });
  forLanes(members | ~live, [&](unsigned lane) { joined[lane] = time; });
  forLanes(members, [&](unsigned lane) { lanes[lane] = joined; });
}

void ThreadOrder::release(unsigned warp, VectorClock &channel) {
  learn(channel, warps_[warp]);
  channel[warp] = tick();
}

void ThreadOrder::acquire(unsigned warp, const VectorClock &channel) {
  learn(warps_[warp], channel);
}

} // namespace irscope::emulator
