#pragma once

#include "core/store/Trace.h"

namespace irscope {

/// Writes the log that the trace was made from, without holding it in memory.
Result<void> writeLog(const Trace &trace, const std::filesystem::path &path);

} // namespace irscope
