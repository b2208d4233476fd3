#pragma once

#include "core/ir/SourceLocation.h"
#include "core/trace/Trace.h"

namespace irscope {

inline constexpr uintmax_t maxSourceBytes = 16 << 20;

/// The file as it is today, since no trace keeps it. A relative path is tried from the current
/// folder and then from the log's. Fails with Unsupported, giving the reason, unless it is a
/// regular file of text of at most maxSourceBytes. The path comes from a log, so only ever show the
/// result.
Result<std::string> readSource(const Trace &trace, const std::string &file);

/// The frame's line of that file, without its line end; none where there is no such line.
std::optional<std::string> sourceLineAt(const Trace &trace, const SourceFrame &frame);

} // namespace irscope
