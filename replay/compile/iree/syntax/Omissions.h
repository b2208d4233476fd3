#pragma once

#include "core/support/Caveat.h"
#include "replay/compile/syntax/StageTokens.h"

namespace irscope::iree {

/// Adds a caveat for each thing that `operation` states and that its rewritten form ignores, such
/// as a timepoint or a layout. `tokens` are those outside its regions, or some of them.
void noteOmissions(std::string_view operation, Tokens tokens, Caveats &caveats);

} // namespace irscope::iree
