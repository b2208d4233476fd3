#pragma once

#include "replay/run/emulator/machine/Program.h"

namespace irscope::emulator {

/// Reorders one function's basic blocks so that each comes after all that lead to it, back edges
/// aside, and each loop is in one piece before its exits. A warp runs its lowest address first, so
/// lanes then wait for each other where their paths join. Any order would compute the same; this
/// one keeps warps whole, wherever the compiler put its cold blocks.
///
/// Branch targets index `code`, whose last instruction does not fall through. Unreachable blocks
/// are dropped.
std::vector<Instruction> orderBlocks(const std::vector<Instruction> &code);

} // namespace irscope::emulator
