#pragma once

#include "replay/bisect/Bisect.h"

namespace irscope::bisection {

/// What the clearances come to, where nothing is blamed.
BisectOutcome outcomeOf(const std::vector<StageCheck> &stages);

/// The sentence for that outcome. `entries` is what ran, as in `@main` or `3 entries`.
std::string summaryOf(const Trace &trace, const std::vector<StageCheck> &stages,
                      const std::string &entries, bool byTime);

/// The culprit as the subject of a sentence.
std::string subjectOf(const Trace &trace, const Culprit &culprit);

} // namespace irscope::bisection
