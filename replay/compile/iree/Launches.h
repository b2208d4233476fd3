#pragma once

#include "core/support/Caveat.h"
#include "replay/compile/MlirOperations.h"
#include "replay/compile/MlirSession.h"
#include "replay/compile/iree/Dispatch.h"
#include "replay/compile/iree/HostFunction.h"

namespace irscope::iree {

/// Whether the dispatch asks which workgroup it is, and so takes its grid from its export.
bool usesWorkgroupIds(func::FuncOp dispatch);

/// Puts the work of `dispatch` at the end of `host`, as `gpu.launch` and `linalg` operations, and
/// leaves `dispatch` fit only to be erased. `host` has counts if the dispatch usesWorkgroupIds().
Result<void> buildLaunches(MlirSession &session, func::FuncOp dispatch, const HostFunction &host,
                           const Declarations &declarations, Caveats &caveats);

} // namespace irscope::iree
