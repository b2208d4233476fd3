#pragma once

#include "replay/driver/Bisect.h"

namespace irscope::bisection {

/// A moment of a compilation that could be run: the result of a stage, or the first one's input.
struct Point {
  int stage = 0;
  Side side = Side::After;
  /// Otherwise the log says that the entry's code is as at the point before.
  bool distinct = true;

  /// As a StageCheck numbers it.
  int index() const { return side == Side::Before ? 0 : stage; }
};

/// What running a point showed.
struct Trial {
  StageStatus status = StageStatus::Unsupported;
  std::string reason;
  Comparison differences;
  /// It differs, but by so little that rounding may be the cause.
  bool slight = false;
  /// It timed out under a shorter limit than the user's.
  bool hasty = false;
  /// It cannot run without other options.
  bool needsOptions = false;
  std::optional<StageCost> cost;
  std::vector<std::string> approximations;
  std::vector<std::string> warnings;

  /// Whether it says anything about the code.
  bool ran() const { return hasRun(status); }
};

} // namespace irscope::bisection
