#pragma once

#include "core/support/Result.h"
#include "replay/compile/iree/Dispatch.h"

#include <mlir/IR/Operation.h>

namespace irscope::iree {

/// Replaces what speaks of subgroups in `kernel`, a launch or a function that is one thread's code,
/// with what warps can do. Fails where the lanes that cooperate may not all be there.
Result<void> lowerSubgroups(mlir::Operation *kernel, Dim3 block, const Declarations &declarations);

} // namespace irscope::iree
