#pragma once

#include "replay/driver/bisect/Evidence.h"

namespace irscope::bisection {

/// What the evidence allows to be said: the stages' statuses, the outcome and the blame.
Result<EntryBisection> conclude(const Trace &trace, const BisectRequest &request,
                                const Compilation &compilation, const Entry &entry,
                                const Evidence &evidence);

/// For an entry, or a whole compilation, of which nothing could be run.
EntryBisection unchecked(const Compilation &compilation, const std::string &entry,
                         const Error &error);

} // namespace irscope::bisection
