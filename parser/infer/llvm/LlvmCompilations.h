#pragma once

#include "core/trace/PieceStore.h"
#include "parser/split/LoggedDump.h"

#include <span>

namespace irscope {

/// The indexes of the LLVM dumps that start a compilation: those of another module or target, those
/// that optimize again after code generation, and those where the passes start over.
Result<std::vector<size_t>> findLlvmCompilations(std::span<const LoggedDump> dumps,
                                                 const PieceStore &pieces);

} // namespace irscope
