#pragma once

#include "replay/compile/MlirSession.h"

namespace irscope {

/// Replaces each `math.fpowi` whose exponent is no i32. MLIR passes any exponent, as it is, to
/// library functions that take only that type.
Result<void> expandPowers(MlirSession &session, mlir::ModuleOp module);

} // namespace irscope
