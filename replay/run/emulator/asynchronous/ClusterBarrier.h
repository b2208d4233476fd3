#pragma once

#include "replay/run/emulator/machine/Warp.h"

namespace irscope::emulator {

/// `barrier.cluster`, at which every warp that has not exited arrives. Throws LaneFailure.
class ClusterBarrier {
public:
  explicit ClusterBarrier(unsigned warps) : arrivals_(warps), waits_(warps) {}

  void arrive(Warp &warp, unsigned lane);
  /// Stalls the warp until all have arrived.
  void wait(Warp &warp, unsigned lane);

private:
  /// For each warp.
  std::vector<uint32_t> arrivals_;
  std::vector<uint32_t> waits_;
  /// No warp is more than one arrival ahead of another.
  std::array<ThreadOrder::VectorClock, 2> channels_;
};

} // namespace irscope::emulator
