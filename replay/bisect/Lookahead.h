#pragma once

#include "replay/bisect/EntryCode.h"

#include <thread>

namespace irscope::bisection {

/// Until the reference has run and been checked, a bisection keeps only one core busy. These
/// threads compile what it will ask for next. `code` must outlive them.
[[nodiscard]] std::vector<std::jthread>
compileAhead(EntryCode &code, const std::vector<ProbePoint> &points, bool halves);

} // namespace irscope::bisection
