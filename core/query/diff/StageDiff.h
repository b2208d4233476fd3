#pragma once

#include "core/query/diff/Diff.h"
#include "core/query/module/StageText.h"

namespace irscope {

/// What one stage changed. Fails with Unsupported, giving the reason, where the log does not show
/// the stage's input or its result.
Result<Diff> diffStage(const Trace &trace, int stage, Extent extent, DiffMode mode);

/// The whole module after one stage against the whole module after another, of any trace.
Result<Diff> diffStages(const Trace &fromTrace, int from, const Trace &toTrace, int to,
                        DiffMode mode);

/// The unit that stage `to` dumped, against the one of its name after `from`, or against nothing
/// where there is none. For a dump of the whole module, it is diffStages().
/// `fromSymbol` is the unit's name in `fromTrace`, where that is another.
Result<Diff> diffUnits(const Trace &fromTrace, int from, const Trace &toTrace, int to,
                       DiffMode mode, const std::optional<std::string> &fromSymbol = {});

} // namespace irscope
