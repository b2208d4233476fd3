#pragma once

#include "replay/bisect/CachedExecutor.h"
#include "replay/bisect/StageSpan.h"

namespace irscope::bisection {

/// The entries that a compilation starts with, or the one that the request names. Never empty: it
/// fails with the reason why its stages cannot be read, or with BadInput where none has that name.
Result<std::vector<Entry>> firstEntries(const CachedExecutor &executor,
                                        const StageSpan &compilation);

/// Entries other than `known` that have come to be by `stage` or after it, such as the dispatches
/// of a program.
Result<std::vector<Entry>> laterEntries(const CachedExecutor &executor,
                                        const StageSpan &compilation, int stage,
                                        const std::vector<Entry> &known);

} // namespace irscope::bisection
