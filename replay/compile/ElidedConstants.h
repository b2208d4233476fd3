#pragma once

#include "core/Result.h"

#include <string>
#include <vector>

namespace mlir {
class Operation;
}

namespace irscope {

/// Gives seeded random values to each `dense_resource` within `root` whose data the log leaves out,
/// and says so in `approximations`. The values depend only on the element type and count, which
/// renaming, reshaping and lowering keep, so every stage gets the same.
Result<void> fillElidedConstants(mlir::Operation *root, std::vector<std::string> &approximations);

} // namespace irscope
