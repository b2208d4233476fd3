#pragma once

#include "replay/bisect/EntryCode.h"
#include "replay/bundle/KeptCalls.h"
#include "replay/driver/Arguments.h"

namespace irscope::bisection {

/// The arguments of a dispatch, as a program gave them.
struct CallInputs {
  /// Unlike the dispatch's own, it has the call's sizes and offsets.
  Signature signature;
  Inputs inputs;
};

/// What one run of a program gives its dispatches. Any thread may use it.
class KeptInputs {
public:
  /// Runs the program at the stage. Fails as the run does, and with Timeout after `stepLimit` steps
  /// on the emulator, unless that is 0. `executor` must outlive the result.
  static Result<KeptInputs> of(CachedExecutor &executor, const Signature &program, int stage,
                               const Inputs &inputs, uint64_t stepLimit);

  /// Those of its first call. Fails where there was none, or the dispatch cannot take them alone.
  Result<CallInputs> inputsOf(const std::string &dispatch) const;

  /// Those of the run, on the emulator.
  uint64_t steps() const { return steps_; }

private:
  KeptInputs(CachedExecutor &executor, int stage) : executor_(&executor), stage_(stage) {}

  CachedExecutor *executor_;
  int stage_;
  uint64_t steps_ = 0;
  KeptCalls kept_;
};

} // namespace irscope::bisection
