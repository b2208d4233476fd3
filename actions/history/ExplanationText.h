#pragma once

#include "core/query/history/Explanation.h"

namespace irscope {

/// A few paragraphs of plain text.
Result<std::string> describeExplanation(const Trace &trace, const Explanation &explanation);

/// The first of them: where the compile failed, as far as the log tells, and what would tell more.
Result<std::string> summarizeFailure(const Trace &trace, const Explanation &explanation);

inline constexpr std::string_view noFailure = "The log shows no failed pass, error or crash";

} // namespace irscope
