#pragma once

#include "actions/history/CompareAction.h"

namespace irscope {

/// The sentences that go above a divergence's diffs.
std::string describeDivergence(const Trace &a, const Trace &b, const Divergence &divergence);

/// Those of them that say why the compiles part there.
std::string describeCause(const Trace &a, const Trace &b, const Divergence &divergence);

/// For two compiles with no divergence: a sentence without its full stop.
std::string describeAgreement(const CompareReport &report);

// The rest are the words of a row in a list of divergences.

/// `diverge`, `converge`, `only A runs it`.
std::string_view describeEvent(const Divergence &place);

/// The stage whose pass the place is about: B's where only B runs it, and else A's.
const Stage &stageOf(const Trace &a, const Trace &b, const Divergence &place);

/// `@f, @g and 3 more`; for a failure, what the pass ran on.
std::string describeParts(const Stage &stage, const Divergence &place);

} // namespace irscope
