#pragma once

#include "actions/LoadedLog.h"
#include "actions/Status.h"
#include "core/query/history/Blame.h"

namespace irscope {

struct BlameRequest {
  int stage = 0;
  Extent extent = Extent::Unit;
};

struct BlameReport {
  Stage stage;
  Blame blame;
};

/// For each line of the stage's result, the stages that made and changed it.
Result<Answer<BlameReport>> blameLines(const LoadedLog &log, const BlameRequest &request,
                                       const std::stop_token &stop = {});
std::string toJson(const BlameReport &report);

} // namespace irscope
