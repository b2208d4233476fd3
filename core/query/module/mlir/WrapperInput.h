#pragma once

#include "core/support/Caveat.h"
#include "core/trace/Trace.h"

namespace irscope {

/// What the stage's pass started from. For a wrapper with no Before dump, the stage's own input is
/// what its children left; this goes back before those where the order of the dumps tells them, and
/// says in `caveats` which of the two it gives.
Result<Snapshot> startOfPass(const Trace &trace, const StageRecord &record, Caveats &caveats);

} // namespace irscope
