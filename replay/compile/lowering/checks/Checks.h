#pragma once

#include "replay/bundle/Bundle.h"
#include "replay/compile/MlirSession.h"

namespace irscope {

// Under Source and Target, these make a run fault on the undefined behaviour of MLIR's operations
// that lowering would erase. Under the others they do nothing.

/// Checks the operations that the first steps of the lowering replace: those on tensors, and the
/// loops that may become parallel. It only marks the others, since a check has effects and so would
/// keep the loops around it serial.
void addEarlyChecks(const MlirSession &session, mlir::ModuleOp module,
                    Instrumentation instrumentation);

/// Checks the marked operations. What the lowering has added meanwhile is not the stage's.
void addLateChecks(const MlirSession &session, mlir::ModuleOp module,
                   Instrumentation instrumentation);

} // namespace irscope
