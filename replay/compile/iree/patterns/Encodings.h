#pragma once

#include "core/support/Caveat.h"
#include "core/support/Result.h"
#include "replay/compile/MlirOperations.h"

namespace irscope::iree {

/// An encoding leaves a tensor's values as they are, and matters only where the tensor lies in a
/// resource. So this packs the bindings within `root` that have a tiled layout, and takes the
/// encodings off all values. It precedes the patterns.
Result<void> applyEncodings(mlir::Operation *root, Caveats &caveats);

/// Fails for a dispatch whose bindings, by their encodings, hold other bytes at this stage than
/// they will at later ones. Its program must then fill and read them.
Result<void> requireFinalBindings(func::FuncOp dispatch);

} // namespace irscope::iree
