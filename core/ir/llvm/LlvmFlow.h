#pragma once

#include "core/ir/FlowGraph.h"

namespace irscope {

/// A loop's dump gives one graph with no name, and without the edges to blocks that it leaves out.
std::vector<FlowGraph> findLlvmControlFlow(std::string_view text);

} // namespace irscope
