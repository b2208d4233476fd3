#pragma once

#include "core/support/Caveat.h"
#include "core/support/Result.h"

#include <string>
#include <vector>

namespace mlir {
class Operation;
}

namespace irscope {

/// Gives seeded random values to each `dense_resource` within `root` whose data the log leaves out,
/// and says so in `caveats`. The values depend only on the resource's name, its element type and
/// its count, which reshaping and lowering keep, so every stage gets the same.
Result<void> fillElidedConstants(mlir::Operation *root, Caveats &caveats);

} // namespace irscope
