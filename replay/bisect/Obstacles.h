#pragma once

#include "replay/bisect/ProbeLog.h"

namespace irscope::bisection {

/// Why the runs of an entry prove nothing about any pass; none where they may.
std::optional<Doubt> findObstacle(const StageSpan &compilation, const Entry &entry,
                                  const ProbeLog &probes, bool byTime);

/// Makes the answer inconclusive, and leaves each pass that concerns the entry unchecked.
void doubtAll(const Trace &trace, const StageSpan &compilation, const Entry &entry,
              const Doubt &doubt, EntryBisection &answer);

/// For an entry, or a whole compilation, that could not be started.
EntryBisection notStarted(const Trace &trace, const StageSpan &compilation, const Entry &entry,
                          const Error &error);

/// For a program that was not run, since that would take too long.
EntryBisection tooLarge(const Trace &trace, const StageSpan &compilation, const Entry &entry);

} // namespace irscope::bisection
