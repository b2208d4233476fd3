#pragma once

#include "replay/bisect/Bisect.h"

namespace irscope::bisection {

/// A rise in cost from one stage to the next that launches a kernel.
struct Slowdown {
  /// Positions in the list of stages.
  size_t before = 0;
  size_t after = 0;
  /// `from 2 to 6 ms of GPU time, or 3 times as much`.
  std::string description;
};

/// The greatest rise that no later stage takes back: in GPU time, or else in the emulator's
/// instructions or global accesses. None where all are within noise.
std::optional<Slowdown> findSlowdown(const std::vector<StageCheck> &stages);

/// Whether a stage's cost can be compared with another's.
bool isMeasured(const std::optional<StageCost> &cost);

} // namespace irscope::bisection
