#pragma once

#include "core/trace/PieceStore.h"
#include "parser/split/LoggedDump.h"

#include <span>

namespace irscope {

/// A function's dump does not say what its `#3` and `!3` stand for, so a pass can edit those and
/// leave the text as it was. Only the module's dumps before and after can tell. This makes
/// `unknown` the no-ops that may hide such an edit.
Result<void> doubtHiddenEdits(std::span<StageDraft> stages, std::span<const LoggedDump> dumps,
                              const PieceStore &pieces, NamePool &names);

} // namespace irscope
