#pragma once

// Through a buffer resource, an element that is out of range reads as 0 and is not written. IREE
// relies on that in place of masks.

#include "replay/compile/iree/patterns/IreeOp.h"

namespace irscope::iree {

/// The pattern for `amdgpu.fat_raw_buffer_cast`: a view of a flat memref that has bufferAttribute.
Lowered castToBuffer(IreeOp &op);

/// Gives the accesses through such views the hardware's rule.
Result<void> guardBufferAccesses(gpu::LaunchOp launch);

/// Runs `access` only if `inRange`. Otherwise it gives zeros.
void guard(mlir::Operation *access, Value inRange);

/// Whether each of `places` is below the scalar `limit`, as an unsigned number.
Value areBelow(Emitter &emit, Value places, Value limit);

} // namespace irscope::iree
