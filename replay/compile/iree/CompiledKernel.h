#pragma once

#include "replay/compile/Remarks.h"
#include "replay/compile/iree/CodeOptions.h"
#include "replay/compile/iree/Dispatch.h"
#include "replay/compile/iree/HostFunction.h"

namespace irscope::iree {

/// Launches an `llvm.func` or a serialized dispatch at the end of `host`, which must have counts,
/// and puts its PTX beside that function.
Result<void> launchCompiled(const StageTokens &stage, const Dispatch &dispatch,
                            const HostFunction &host, const Interface &interface, CodeOptions code,
                            Remarks &remarks);

} // namespace irscope::iree
