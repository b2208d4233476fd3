#pragma once

#include "replay/run/emulator/machine/Program.h"

namespace irscope::emulator {

/// Which of a block's past accesses are ordered before what each thread does now. An access bears
/// the time at which it was made, and every synchronization moves the clock on.
///
/// Between warps, order is kept for whole warps and not for threads. That can only hide a race.
class ThreadOrder {
public:
  using Time = uint32_t;
  /// For each warp, the time before which its accesses are ordered.
  using VectorClock = std::array<Time, warpSize>;

  explicit ThreadOrder(unsigned warps) : warps_(warps), lanes_(warps * warpSize) {}

  Time now() const { return now_; }
  Time lastBlockSync() const { return blockSync_; }

  bool precedes(unsigned earlierThread, Time then, unsigned thread) const {
    if (then < blockSync_ || earlierThread == thread)
      return true;
    const unsigned warp = thread / warpSize;
    const unsigned earlierWarp = earlierThread / warpSize;
    return then < warps_[warp][earlierWarp] ||
           (warp == earlierWarp && then < lanes_[thread][earlierThread % warpSize]);
  }

  void syncBlock();
  /// `live` are the lanes of the warp that have not exited.
  void syncLanes(unsigned warp, LaneMask members, LaneMask live);

  /// What a warp did before a release is ordered before what any warp does after a later acquire
  /// through the same channel.
  void release(unsigned warp, VectorClock &channel);
  void acquire(unsigned warp, const VectorClock &channel);
  /// The one channel for all atomic and volatile accesses, whatever their address.
  VectorClock &flags() { return flags_; }

private:
  Time tick();

  Time now_ = 1;
  Time blockSync_ = 1;
  std::vector<VectorClock> warps_;
  /// For each thread, the same about the lanes of its own warp.
  std::vector<VectorClock> lanes_;
  VectorClock flags_{};
};

} // namespace irscope::emulator
