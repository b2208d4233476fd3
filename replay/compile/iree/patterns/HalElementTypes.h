#pragma once

#include "replay/compile/MlirOperations.h"

namespace irscope::iree {

/// The number by which the HAL knows a type. None for one that a replay has no arrays of.
std::optional<int64_t> halNumberOf(mlir::Type element);

/// The way back, to a signless type. Null for an unknown number.
mlir::Type elementOfHalNumber(int64_t number, mlir::MLIRContext *context);

} // namespace irscope::iree
