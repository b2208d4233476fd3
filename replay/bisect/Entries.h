#pragma once

#include "replay/bisect/Bench.h"
#include "replay/bisect/Compilation.h"

namespace irscope::bisection {

/// The entries that a compilation starts with, or the one that the request names. Never empty: it
/// fails with the reason why its stages cannot be read, or with BadInput where none has that name.
Result<std::vector<Entry>> firstEntries(const Bench &bench, const Compilation &compilation);

/// Entries other than `known` that have come to be by `stage` or after it, such as the dispatches
/// of a program.
Result<std::vector<Entry>> laterEntries(const Bench &bench, const Compilation &compilation,
                                        int stage, const std::vector<Entry> &known);

} // namespace irscope::bisection
