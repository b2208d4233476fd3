#pragma once

#include "actions/LoadedLog.h"
#include "actions/Status.h"
#include "core/query/history/Explanation.h"

namespace irscope {

/// Of the log's first failure, or that of `stage`. The status is Done for a log that shows none.
Result<Answer<Explanation>> explainCompile(const LoadedLog &log, std::optional<int> stage = {},
                                           const std::stop_token &stop = {});
std::string toJson(const Explanation &explanation);

} // namespace irscope
