#pragma once

#include "core/Result.h"
#include "replay/compile/MlirSession.h"

namespace irscope {

// Lowerings for which MLIR has no pass.

/// Replaces each `linalg.softmax` on memrefs with loops that do what MLIR's decomposition does, in
/// the same order. That one works on tensors only.
Result<void> expandSoftmax(MlirSession &session, mlir::ModuleOp module);

/// Runs operations of the transform dialect, which see `module` as `%root`.
Result<void> applyTransforms(MlirSession &session, mlir::ModuleOp module, std::string_view body);

} // namespace irscope
