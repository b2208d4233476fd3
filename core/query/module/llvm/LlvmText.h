#pragma once

#include "core/query/module/StageText.h"

namespace irscope {

/// One side of an LLVM stage. Where `forDiff`, each function is as it was dumped; else a whole
/// module is one that LLVM can parse.
Result<std::string> llvmText(const Trace &trace, const Stage &stage, const Snapshot &snapshot,
                             Side side, Extent extent, bool forDiff);

} // namespace irscope
