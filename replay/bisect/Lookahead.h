#pragma once

#include "replay/bisect/EntryCode.h"

#include <thread>

namespace irscope::bisection {

/// Until the reference has run and been checked, a bisection keeps only one core busy. This starts
/// a thread that compiles what it will ask for next. `code` must outlive the thread.
[[nodiscard]] std::jthread compileAhead(EntryCode &code, std::vector<ProbePoint> points,
                                        bool halves);

} // namespace irscope::bisection
