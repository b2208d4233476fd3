#pragma once

#include "core/ir/FlowGraph.h"
#include "core/support/Result.h"

namespace irscope {

/// Loops and conditionals are known by their names, in any dialect. The regions of any other
/// operation are part of the graph only where they have control flow of their own.
Result<std::vector<FlowGraph>> findMlirControlFlow(std::string_view text);

} // namespace irscope
