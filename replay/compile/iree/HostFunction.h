#pragma once

#include "core/Result.h"
#include "replay/bundle/Signature.h"

#include <mlir/IR/Operation.h>

namespace irscope::iree {

/// Makes a function with this signature beside `dispatch`. It computes the push constants and the
/// subspans from its arguments, and `dispatch` then uses those values in place of IREE's
/// operations, which leaves the module invalid until `dispatch` is erased.
Result<mlir::Operation *> makeHostFunction(mlir::Operation *dispatch, const Signature &signature,
                                           std::vector<std::string> &warnings);

} // namespace irscope::iree
