#pragma once

#include "replay/run/emulator/decode/StatementDecoder.h"

/// What atomics and the instructions on barriers in memory are made of.
namespace irscope::emulator {

/// The handler of `ld.b32`.
void loadWord(Warp &warp, const Instruction &instruction, LaneMask mask);

void emitVolatileLoad64(StatementDecoder &decoder, const MemoryOperand &address, Slot out);
void emitVolatileStore64(StatementDecoder &decoder, const MemoryOperand &address, Slot value);

} // namespace irscope::emulator
