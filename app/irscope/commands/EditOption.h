#pragma once

#include "replay/driver/Replay.h"

namespace irscope {

/// The whole module in which `file` takes the place of the requested stage. The file is an edited
/// copy of what `show` prints, with or without `--whole`.
Result<ReplayModule> readEditedStage(const Trace &trace, const CompileRequest &request,
                                     const std::filesystem::path &file);

} // namespace irscope
