#pragma once

#include "core/trace/TraceWriter.h"
#include "parser/infer/Wrappers.h"
#include "parser/split/LoggedDump.h"

#include <stop_token>

namespace irscope {

/// Works out a log's compilations, stages and verdicts. It fills in the stages of `contents`,
/// places its dumps, and gives each of its segments a stage.
Result<void> analyzeLog(std::vector<LoggedDump> dumps, const WrapperTable &wrappers,
                        TraceWriter &writer, const std::stop_token &stop, TraceContents &contents);

} // namespace irscope
