#pragma once

#include "replay/compile/MlirOperations.h"

namespace irscope {

/// Gives each large `vector.contract` a loop over its terms, so that its code stays small, and
/// extends operands that are narrower than their result.
void prepareContractions(mlir::ModuleOp module);

/// Replaces a large `vector.contract`, where it can, with a `linalg.contract` on new buffers, which
/// threads can share out. Their allocations get the attribute `mark`, and have a part for each of
/// `warps`.
void contractInMemory(vector::ContractionOp contraction, int64_t warps, std::string_view mark);

} // namespace irscope
