#pragma once

#include "replay/run/emulator/decode/StatementDecoder.h"

namespace irscope::emulator {

/// The handler of `ld.b32`.
void loadWord(Warp &warp, const Instruction &instruction, LaneMask mask);

} // namespace irscope::emulator
