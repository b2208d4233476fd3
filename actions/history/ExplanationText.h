#pragma once

#include "core/query/history/Divergence.h"
#include "core/query/history/Explanation.h"

namespace irscope {

/// A few paragraphs of plain text, not yet escaped.
Result<std::string> describeExplanation(const Trace &trace, const Explanation &explanation);

/// The first of them: where the compile failed, as far as the log tells, and what would tell more.
Result<std::string> summarizeFailure(const Trace &trace, const Explanation &explanation);

/// The sentences that go above a divergence's diffs, likewise.
std::string describeDivergence(const Trace &a, const Trace &b, const Divergence &divergence);

/// Those of them that say why the compiles part there.
std::string describeCause(const Trace &a, const Trace &b, const Divergence &divergence);

} // namespace irscope
