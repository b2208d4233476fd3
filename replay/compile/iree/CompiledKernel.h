#pragma once

#include "replay/compile/Remarks.h"
#include "replay/compile/iree/CodeOptions.h"
#include "replay/compile/iree/Dispatch.h"
#include "replay/compile/iree/HostFunction.h"

namespace irscope::iree {

/// Of a `hal.executable.binary`, which for CUDA is a FlatBuffer that holds the PTX as a string.
Result<std::string> extractPtx(const StageTokens &stage, const Operation &binary);

/// Launches an `llvm.func` or a serialized dispatch at the end of `host`, which must have counts,
/// and puts its PTX beside that function.
Result<void> launchCompiled(const StageTokens &stage, const Dispatch &dispatch,
                            const HostFunction &host, const Interface &interface, CodeOptions code,
                            Remarks &remarks);

} // namespace irscope::iree
