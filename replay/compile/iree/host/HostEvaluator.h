#pragma once

#include "core/support/Caveat.h"
#include "replay/compile/MlirOperations.h"
#include "replay/compile/MlirSession.h"
#include "replay/compile/syntax/StageTokens.h"

namespace irscope::iree {

/// Replaces `entry` with one function on tensors that does the work of the module's initializers,
/// of `entry` and of all that they call. This is a partial evaluation: globals, devices and command
/// buffers are followed now, as is each branch whose way is known, and the rest is left to run.
Result<func::FuncOp> evaluateHostCode(MlirSession &session, const syntax::StageTokens &stage,
                                      func::FuncOp entry, Caveats &caveats);

} // namespace irscope::iree
