#pragma once

#include "replay/bundle/Signature.h"
#include "replay/compile/iree/Dispatch.h"

#include <mlir/IR/Operation.h>

namespace irscope::iree {

/// The bindings of `function`, each as the array that it views, and then its push constants.
Result<std::vector<Parameter>> inferArguments(mlir::Operation *function,
                                              const Declarations &declarations);

/// Where an inferred binding's array starts in the binding, under the suggested push constants.
/// Its role says so, which lets a later stage find that a pass has moved it.
int64_t firstByteOf(const Parameter &binding);

} // namespace irscope::iree
