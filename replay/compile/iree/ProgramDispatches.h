#pragma once

#include "replay/compile/MlirOperations.h"
#include "replay/compile/MlirSession.h"
#include "replay/compile/Remarks.h"
#include "replay/compile/iree/CodeOptions.h"
#include "replay/compile/iree/syntax/IreeSyntax.h"

namespace irscope::iree {

/// Replaces each dispatchOp in `program` with a call. The dispatches of HAL executables are
/// translated into the program's module; those of earlier executables must be there already.
Result<void> callDispatches(MlirSession &session, const StageTokens &stage, func::FuncOp program,
                            CodeOptions code, Remarks &remarks);

} // namespace irscope::iree
