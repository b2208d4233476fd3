#pragma once

#include "replay/driver/bisect/Evidence.h"

namespace irscope::bisection {

/// What an answer does not cover, and what it rests on. The evidence has a reference.
Result<std::vector<std::string>> notesOn(const Trace &trace, const BisectRequest &request,
                                         const Evidence &evidence, const EntryBisection &answer);

} // namespace irscope::bisection
