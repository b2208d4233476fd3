#pragma once

#include "replay/compile/iree/syntax/IreeSyntax.h"

namespace irscope::iree {

inline constexpr std::string_view im2colPattern = "%attributes ins(%ins) outs(%outs) %types";

/// Rewrites `iree_linalg_ext.im2col`, which lays the windows of a convolution's input out as the
/// rows of a matrix.
Result<std::string> rewriteIm2col(Match &match);

} // namespace irscope::iree
