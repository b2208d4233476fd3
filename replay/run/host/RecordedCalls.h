#pragma once

#include "replay/run/host/Externals.h"

namespace irscope {

/// Prints a call of a function that is only declared, with its scalars and the contents of the
/// memory that it is given. Fails with Unsupported unless one of `constants` describes the
/// function.
Result<void> recordCall(const Call &call, std::string_view symbol,
                        const std::vector<Constant> &constants, Caveats &caveats);

} // namespace irscope
