#pragma once

#include "core/query/module/StageText.h"
#include "core/query/module/llvm/LlvmProgram.h"

namespace irscope {

/// The program as a module that LLVM can parse. A function's dump does not say what its `#3` and
/// `!3` stand for, so one that differs from the module's loses them, and is listed as approximate.
/// What it needs and the module lacks comes from the next dump of the module after `dump`. The
/// loops that were dumped since a function are spliced into it, where they can be.
Result<ReplayModule> assembleModule(const Trace &trace, const LlvmProgram &program, int dump);

/// Fails with Unsupported, giving the reason, where that module is not the program as it stood.
/// Unless `assembled`, it judges the functions as they were dumped.
Result<void> checkUpToDate(const PieceStore &pieces, const LlvmProgram &program,
                           bool assembled = true);

} // namespace irscope
