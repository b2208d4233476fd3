#pragma once

#include "core/analysis/LoggedDump.h"

#include <span>

namespace irscope {

/// Marks the dumps that seem to show the whole program. A nested module prints much as the root
/// does.
void markRoots(std::span<LoggedDump> dumps);

/// Whether the way in which a dump was printed leaves no doubt that it is the root.
bool isSurelyRoot(const LoggedDump &dump);

} // namespace irscope
