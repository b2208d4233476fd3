#pragma once

#include "core/trace/PieceStore.h"
#include "parser/split/LoggedDump.h"

#include <span>

namespace irscope {

/// The indexes of the MLIR dumps that start a compilation. Nothing marks that, so it takes
/// evidence: a crash or failure before it, another program, or the same passes starting over on
/// earlier IR.
Result<std::vector<size_t>> findCompilations(std::span<const LoggedDump> dumps,
                                             const PieceStore &pieces);

} // namespace irscope
