#pragma once

#include "replay/compile/iree/syntax/IreeSyntax.h"

namespace irscope::iree {

inline constexpr std::string_view innerTiledPattern =
    "ins(%a, %b) outs(%c) %attributes : %left, %right into %sum";

/// Rewrites a product of matrices whose elements are the tiles of one tensor-core instruction.
/// Whole tiles become a `linalg.generic`, and one thread's fragments of them `nvgpu.mma.sync`.
Result<std::string> rewriteInnerTiled(Match &match);

} // namespace irscope::iree
