#pragma once

#include "replay/compile/MlirSession.h"
#include "replay/compile/iree/Dispatch.h"

#include <array>

namespace irscope::iree {

using WorkgroupCounts = std::array<int64_t, 3>;

/// Whether the dispatch asks which workgroup it is, and so takes its grid from its export.
bool usesWorkgroupIds(mlir::Operation *dispatch);

/// Puts the work of `dispatch` at the end of `host`, as `gpu.launch` and `linalg` operations, and
/// leaves `dispatch` fit only to be erased. `counts` is the grid of a dispatch that
/// usesWorkgroupIds().
Result<void> buildLaunches(MlirSession &session, mlir::Operation *dispatch, mlir::Operation *host,
                           const Declarations &declarations, std::optional<WorkgroupCounts> counts,
                           std::vector<std::string> &warnings);

} // namespace irscope::iree
