#pragma once

#include "core/support/Caveat.h"

namespace irscope::iree {

/// Adds a caveat where a replay ignores or redoes what this operation, type or attribute states,
/// as it does timepoints and layouts.
void noteOmissions(std::string_view name, Caveats &caveats);

/// For a result of `stream.async` that is tied to an operand.
Caveat copiesTiedResults();

} // namespace irscope::iree
