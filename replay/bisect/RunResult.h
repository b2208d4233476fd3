#pragma once

#include "replay/bisect/Bisect.h"

namespace irscope::bisection {

/// A moment of a compilation that could be run: the result of a stage, or the first one's input.
struct ProbePoint {
  int stage = 0;
  Side side = Side::After;
  /// Otherwise the log says that the entry's code is as at the point before.
  bool distinct = true;
  /// What the checks of a program's dispatches say of running the program here.
  enum class Priority : uint8_t {
    Never, ///< It lies in a row of stages that do not compile.
    Last,  ///< The pass changed only a dispatch, which was checked alone.
    Usual,
    First, ///< A dispatch goes wrong here, or is right for the last time.
  };
  Priority priority = Priority::Usual;

  /// As a StageCheck numbers it.
  int index() const { return side == Side::Before ? 0 : stage; }
};

/// What running a point showed.
struct RunResult {
  StageStatus status = StageStatus::Unsupported;
  std::string reason;
  Comparison differences;
  /// It differs, but by so little that rounding may be the cause.
  bool nearTolerance = false;
  /// Where it agrees with the reference, but not bit for bit.
  std::optional<Deviation> deviation;
  /// How an output that has no expected values differs from the reference's; empty where none does.
  std::string otherChange;
  /// It is a Fault only because it is undefined where the reference is not.
  bool isUndefined = false;
  /// The line of the module at which it is, or 0.
  uint32_t undefinedLine = 0;
  /// It timed out under a shorter limit than the user's.
  bool shortTimeout = false;
  /// It cannot run without other options.
  bool needsOptions = false;
  std::optional<StageCost> cost;
  Caveats caveats;
  std::vector<std::string> warnings;
  /// See Bundle.
  std::vector<std::string> loweringPasses;

  /// Whether it says anything about the code.
  bool ran() const { return hasRun(status); }
};

} // namespace irscope::bisection
