#pragma once

#include "core/support/Caveat.h"
#include "replay/compile/iree/Dispatch.h"

namespace irscope::iree {

/// What a replay of the dispatch alone leaves out of the stage's host code.
Result<Caveats> caveatsOfRunningAlone(const StageTokens &stage, const Dispatch &dispatch);

} // namespace irscope::iree
