#pragma once

#include "replay/bisect/EntryCode.h"
#include "replay/driver/Arguments.h"

namespace irscope::bisection {

/// Two runs that show a culprit's fault, and what to follow back in each.
struct Witness {
  struct Run {
    ProbePoint point;
    Code code;
    RunControl control;
  };
  Run good;
  Run bad;
  Inputs inputs;
  /// `arg0[6]`; empty unless an element is followed.
  std::string element;
  /// Of the reference.
  uint64_t steps = 0;
  /// What both were compiled with.
  Signature signature;
  bool mapsLoops = true;
  /// Set where the bad run is right but for being undefined: the line of its module at which it is,
  /// or 0.
  std::optional<uint32_t> undefinedLine;
  /// Set where the reference has nothing undefined: the limit of a run that checks for that.
  std::optional<uint64_t> checkedStepLimit;
};

/// Gives the first entry's culprit its operation, or the bisection a note on why it has none. Then
/// drops all witnesses. Fails only with Cancelled.
Result<void> nameOperation(CachedExecutor &executor, Bisection &bisection);

} // namespace irscope::bisection
