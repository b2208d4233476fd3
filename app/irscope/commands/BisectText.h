#pragma once

#include "app/irscope/DiffOptions.h"
#include "replay/bisect/Bisect.h"

namespace irscope {

/// Each prints to standard output.
void printBisectText(const Trace &trace, const Bisection &bisection, const BisectRequest &request,
                     const DiffOptions &diffOptions);
void printBisectJson(const Trace &trace, const Bisection &bisection);
/// With the same fields, for a bisection that could not take place.
void printBisectFailureJson(const Error &error);

} // namespace irscope
