#pragma once

#include "core/trace/Stage.h"

#include <span>
#include <vector>

namespace irscope {

/// What the runs of one pass did.
struct PassTotals {
  std::string pass;
  std::string argument;
  int runs = 0;
  int changed = 0;
  /// Leaves out wrappers and failed runs: neither can be dropped for having done nothing.
  int noOps = 0;
  int unknown = 0;
  int failed = 0;
  bool wrapper = false;
};

/// One entry a pass, those with the most no-ops first.
std::vector<PassTotals> totalsByPass(std::span<const Stage> stages);

} // namespace irscope
