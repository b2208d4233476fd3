#pragma once

#include "core/analysis/Placement.h"
#include "core/analysis/Wrappers.h"

namespace irscope {

/// Pairs Before dumps with their After dumps, and numbers the stages. The verdicts are still open.
std::vector<StageRecord> formStages(std::span<const LoggedDump> dumps,
                                    std::span<const Placement> placements,
                                    const WrapperTable &wrappers);

/// Gives each segment the stage whose pass was running when it was printed.
void attributeSegments(std::span<Segment> segments, std::span<const StageRecord> stages);

} // namespace irscope
