#pragma once

#include "core/trace/PieceStore.h"
#include "parser/split/LoggedDump.h"

#include <span>

namespace irscope {

/// Makes a stage of each dump of Phase::Saved. Each holds the whole program, and the folder has
/// said which compilation it belongs to, so little is left to infer.
Result<void> analyzeSavedPhases(std::span<const LoggedDump> dumps, const PieceStore &pieces,
                                TraceContents &contents);

} // namespace irscope
