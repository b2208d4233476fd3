#pragma once

#include "replay/bundle/Signature.h"
#include "replay/compile/MlirOperations.h"

namespace irscope::iree {

/// The memrefs that a dispatch on tensors loads or stores, in the order of their first use. That
/// order lasts from the `flow` phase into the HAL, while arguments are fused, packed and dropped.
llvm::SmallVector<mlir::Value> findDispatchTensors(func::FuncOp function);

/// Turns the arguments of a `flow` or `stream` dispatch into the bindings and push constants of
/// `signature`. With none, each tensor has a binding and each part of the workload a push constant.
Result<void> bindEarlyArguments(func::FuncOp function, const Signature *signature);

} // namespace irscope::iree
