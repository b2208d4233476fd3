#pragma once

#include "replay/bisect/PassEdits.h"
#include "replay/bisect/ProbeLog.h"

namespace irscope::bisection {

struct EntryBlame {
  EntryBisection answer;
  /// The results change at this stage for a reason that may be no fault, or is permitted, so the
  /// later stages need it as their reference; none for no such stage.
  std::optional<int> restartAt;
};

/// What the probe log allows to be said: the stages' statuses and clearances, and the blame.
Result<EntryBlame> assignBlame(const Trace &trace, const BisectRequest &request,
                               const StageSpan &compilation, const Entry &entry,
                               const ProbeLog &probes, PassEdits &edits);

} // namespace irscope::bisection
