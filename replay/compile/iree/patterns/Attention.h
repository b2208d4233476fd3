#pragma once

#include "replay/compile/iree/patterns/IreeOp.h"

namespace irscope::iree {

/// Lowers `iree_linalg_ext.attention` and `online_attention` on tensors to `linalg.generic`
/// operations. As in IREE, scores are in base 2 unless the operation says otherwise.
Lowered lowerAttention(IreeOp &op);

} // namespace irscope::iree
