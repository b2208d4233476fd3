#pragma once

#include "core/query/module/StageText.h"
#include "core/trace/ProgramState.h"

namespace irscope {

/// The program after `dump` as a module that can be compiled; see replayModule().
Result<ReplayModule> completeModule(const Trace &trace, const ProgramState &state, int dump,
                                    const std::string &entry);

} // namespace irscope
