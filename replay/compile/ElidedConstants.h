#pragma once

#include "core/support/Caveat.h"
#include "core/support/Result.h"
#include "replay/bundle/SuppliedConstants.h"

#include <vector>

namespace mlir {
class Operation;
} // namespace mlir

namespace irscope {

/// While it lives, fillElidedConstants() on this thread knows these constants, whichever front ends
/// the stage passes through. One at a time.
class SuppliedConstantsScope {
public:
  explicit SuppliedConstantsScope(std::vector<SuppliedConstant> constants);
  ~SuppliedConstantsScope();
  SuppliedConstantsScope(const SuppliedConstantsScope &) = delete;
  SuppliedConstantsScope &operator=(const SuppliedConstantsScope &) = delete;
};

/// Gives its data to each `dense_resource` within `root` that has none. Where none was supplied it
/// is made up, which `caveats` then says. Made-up values depend only on the resource's name and the
/// type that it was first seen with, so every stage gets the same.
Result<void> fillElidedConstants(mlir::Operation *root, Caveats &caveats);

} // namespace irscope
