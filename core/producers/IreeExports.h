#pragma once

#include "core/support/Caveat.h"
#include "core/trace/ProgramState.h"
#include "core/trace/Trace.h"

namespace irscope {

/// IREE states a dispatch's grid in its export, which a dump may not show. A pass on the function
/// edits it unseen, the conversion of the host drops its code, and serialization drops it all. So
/// this puts each such export after `module`, from the nearest dump that has it. Those of a
/// serialized executable stand in another of its name.
Result<void> appendIreeExports(const Trace &trace, const ProgramState &state, int dump,
                               std::string &module, Caveats &caveats);

} // namespace irscope
