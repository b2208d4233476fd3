#pragma once

#include "core/query/history/Divergence.h"

namespace irscope {

// The words of a row in a list of divergences, not yet escaped.

/// `diverge`, `converge`, `only A runs it`.
std::string_view describeEvent(const Divergence &place);

/// The stage whose pass the place is about: B's where only B runs it, and else A's.
const Stage &stageOf(const Trace &a, const Trace &b, const Divergence &place);

/// `@f, @g and 3 more`; for a failure, what the pass ran on.
std::string describeParts(const Stage &stage, const Divergence &place);

} // namespace irscope
