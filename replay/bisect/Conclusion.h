#pragma once

#include "replay/bisect/Evidence.h"
#include "replay/bisect/PassEdits.h"

namespace irscope::bisection {

struct Conclusion {
  EntryBisection answer;
  /// The results change at this stage for a reason that may be no fault, so the later stages need
  /// it as their reference; none for no such stage.
  std::optional<int> restartAt;
};

/// What the evidence allows to be said: the stages' statuses and clearances, and the blame.
Result<Conclusion> conclude(const Trace &trace, const BisectRequest &request,
                            const Compilation &compilation, const Entry &entry,
                            const Evidence &evidence, PassEdits &edits);

} // namespace irscope::bisection
