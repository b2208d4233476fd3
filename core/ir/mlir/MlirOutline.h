#pragma once

#include "core/ir/Outline.h"
#include "core/ir/mlir/MlirLexer.h"
#include "core/support/Result.h"

namespace irscope {

/// Regions nested deeper than this are refused.
inline constexpr size_t maxRegionDepth = 1000;

/// Goes by brackets and line starts alone, so that it works for any dialect. It relies on what
/// every printer does: an operation starts a line, and a region's `{` ends one.
///
/// Takes damaged text too: what is left open ends with the text. Fails only past maxRegionDepth.
Result<Outline> outlineMlir(std::string_view text);

} // namespace irscope
