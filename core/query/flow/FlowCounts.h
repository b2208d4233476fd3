#pragma once

#include "core/query/flow/StageFlow.h"

#include <map>

namespace irscope {

/// The lines on which a run must count for applyCounts(): the first operation of each block.
std::vector<int> linesToCount(const StageFlow &flow);

/// Fills in the counts that follow from how often each of those lines ran, and how often one came
/// straight after another. The rest follows from what enters a block having to leave it, which
/// holds only if the run `ended`.
void applyCounts(StageFlow &flow, const std::map<int, uint64_t> &lines,
                 const std::map<std::pair<int, int>, uint64_t> &steps, bool ended);

} // namespace irscope
