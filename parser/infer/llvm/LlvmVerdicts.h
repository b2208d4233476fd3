#pragma once

#include "core/trace/PieceStore.h"
#include "parser/split/LoggedDump.h"

#include <span>
#include <stop_token>

namespace irscope {

/// Follows each function of an LLVM compilation from dump to dump. Fills in each stage's verdict,
/// and where its input and result are to be found.
///
/// What a dump shows to have happened is the work of its own pass if it is an After dump, and else
/// of the earlier passes that have only a Before dump.
Result<void> inferLlvmVerdicts(std::span<StageDraft> stages, std::span<const LoggedDump> dumps,
                               const PieceStore &pieces, TraceContents &contents,
                               const std::stop_token &stop);

} // namespace irscope
