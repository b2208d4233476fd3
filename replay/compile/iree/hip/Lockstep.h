#pragma once

#include "replay/compile/iree/Uniformity.h"

namespace irscope::iree {

/// The lanes of a wavefront finish each access before any starts the next, and those of two warps
/// do not. Puts a subgroupBarrierOp between accesses of which one writes, wherever all lanes pass.
void keepLockstep(mlir::Operation *kernel, const Uniformity &uniformity);

} // namespace irscope::iree
