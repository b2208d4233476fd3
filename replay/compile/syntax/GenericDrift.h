#pragma once

#include "replay/compile/syntax/ProducerSyntax.h"

namespace irscope::syntax {

/// As driftRules(), for operations in generic form.
const Rules &genericDriftRules();

/// Our MLIR's `#gpu<dim x>` for a newer one's `#gpu.dim<x>`, if `tokens` start with such.
std::optional<Replacement> respellEnumAttribute(Tokens tokens);

} // namespace irscope::syntax
