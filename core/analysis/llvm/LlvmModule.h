#pragma once

#include "core/analysis/StageText.h"
#include "core/analysis/llvm/LlvmProgram.h"

namespace irscope {

/// The program as a module that LLVM can parse. A function's dump does not say what its `#3` and
/// `!3` stand for, so one that differs from the module's loses them, and is listed as approximate.
/// What it needs and the module lacks comes from the next dump of the module after `dump`.
Result<ReplayModule> assembleModule(const Trace &trace, const LlvmProgram &program, int dump);

/// Fails with Unsupported, giving the reason, where that module is not the program as it stood.
Result<void> checkUpToDate(const PieceStore &pieces, const LlvmProgram &program);

} // namespace irscope
