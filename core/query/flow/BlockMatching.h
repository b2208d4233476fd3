#pragma once

#include "core/ir/FlowGraph.h"
#include "core/query/diff/Diff.h"

#include <optional>

namespace irscope {

/// For each block of `after`, the block of `before` that it was. Passes renumber blocks, so they
/// are matched by the lines that `diff` pairs, by their contents, and by their matched neighbours;
/// by name only where a name lasts. `diff` is of the two texts that hold the graphs.
std::vector<std::optional<size_t>> matchBlocks(const FlowGraph &before, const FlowGraph &after,
                                               const Diff &diff, Language language);

} // namespace irscope
