#pragma once

#include "replay/run/emulator/machine/Program.h"

namespace irscope::emulator {

/// The blocks that run together. Their warps and threads are numbered through the whole cluster,
/// with each block beginning a warp.
struct ClusterShape {
  Dim3 block{1, 1, 1};
  Dim3 cluster{1, 1, 1};

  unsigned blocks() const { return volume(cluster); }
  unsigned warpsPerBlock() const { return (volume(block) + warpSize - 1) / warpSize; }
  unsigned warps() const { return blocks() * warpsPerBlock(); }

  /// `thread (1, 0, 0)`, and its block where there are several.
  std::string describeThread(unsigned thread) const {
    const unsigned stride = warpsPerBlock() * warpSize;
    return "thread " + describe(coordinates(thread % stride, block)) +
           (blocks() == 1 ? "" : " of the cluster's block " + std::to_string(thread / stride));
  }
};

inline constexpr unsigned clusterBlockLimit = 16;
/// As on a GPU, an address in shared memory holds the rank of its block from this bit on.
inline constexpr unsigned rankShift = 24;

} // namespace irscope::emulator
