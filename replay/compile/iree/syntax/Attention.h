#pragma once

#include "replay/compile/iree/syntax/IreeSyntax.h"

namespace irscope::iree {

inline constexpr std::string_view attentionPattern =
    "%attributes ins(%ins) outs(%outs) (%arguments) -> %types";

/// Rewrites `iree_linalg_ext.attention` and `online_attention` on tensors as `linalg.generic`
/// operations. As in IREE, scores are in base 2 unless the operation says otherwise.
Result<std::string> rewriteAttention(Match &match);

} // namespace irscope::iree
