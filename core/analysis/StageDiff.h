#pragma once

#include "core/analysis/Diff.h"
#include "core/analysis/StageText.h"

namespace irscope {

/// What one stage changed. Fails with Unsupported, giving the reason, where the log does not show
/// the stage's input or its result.
Result<Diff> diffStage(const Trace &trace, int stage, Extent extent, DiffMode mode);

/// The whole module after stage `from` against the whole module after stage `to`.
Result<Diff> diffStages(const Trace &trace, int from, int to, DiffMode mode);

} // namespace irscope
