#pragma once

#include "core/support/Caveat.h"
#include "replay/compile/iree/syntax/IreeSyntax.h"

namespace irscope::iree {

/// ProducerSyntax::noteOmissions() for IREE, whose replay ignores timepoints, layouts and the like.
void noteOmissions(std::string_view operation, Tokens tokens, Caveats &caveats);

} // namespace irscope::iree
