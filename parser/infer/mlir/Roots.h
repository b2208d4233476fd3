#pragma once

#include "parser/split/LoggedDump.h"

#include <span>

namespace irscope {

/// Marks the dumps that seem to show the whole program. A nested module prints much as the root
/// does.
void markRoots(std::span<LoggedDump> dumps);

/// Whether the way in which a dump was printed leaves no doubt that it is the root.
bool isSurelyRoot(const LoggedDump &dump);

/// Whether each unit of this kind stands in a module of its own below the root, as kernels do. They
/// often share a name, so passes that start over on one are likelier to be on the next.
bool isAlwaysNested(const LoggedDump &dump);

} // namespace irscope
