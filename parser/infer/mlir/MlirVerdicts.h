#pragma once

#include "core/trace/TraceWriter.h"
#include "parser/infer/Stages.h"

#include <stop_token>

namespace irscope {

/// Splices each dump of a compilation into the program and compares it with what stood there. Fills
/// in each stage's verdict, and where its input and result are to be found.
Result<void> inferMlirVerdicts(std::span<StageDraft> stages, std::span<const LoggedDump> dumps,
                               std::span<const Placement> placements, TraceWriter &writer,
                               TraceContents &contents, const std::stop_token &stop);

} // namespace irscope
