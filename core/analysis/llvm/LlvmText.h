#pragma once

#include "core/analysis/StageText.h"

namespace irscope {

/// One side of an LLVM stage. Where `forDiff`, each function is as it was dumped; else a whole
/// module is one that LLVM can parse.
Result<std::string> llvmText(const Trace &trace, const Stage &stage, const Snapshot &snapshot,
                             Side side, Extent extent, bool forDiff);

/// The dump of a loop, with each block replaced by the one of `function` that is most like it.
std::string loopAsIn(std::string_view function, std::string_view loop);

} // namespace irscope
