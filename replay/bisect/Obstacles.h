#pragma once

#include "replay/bisect/Evidence.h"

namespace irscope::bisection {

/// Why the runs of an entry prove nothing about any pass; none where they may.
std::optional<Doubt> findObstacle(const Compilation &compilation, const Entry &entry,
                                  const Evidence &evidence, bool byTime);

/// Makes the answer inconclusive, and leaves each pass that concerns the entry unchecked.
void doubtAll(const Trace &trace, const Compilation &compilation, const Entry &entry,
              const Doubt &doubt, EntryBisection &answer);

/// For an entry, or a whole compilation, that could not be started.
EntryBisection notStarted(const Trace &trace, const Compilation &compilation, const Entry &entry,
                          const Error &error);

} // namespace irscope::bisection
