#pragma once

#include "replay/run/emulator/decode/StatementDecoder.h"

/// What the instructions on barriers in memory are made of.
namespace irscope::emulator {

void emitVolatileLoad64(StatementDecoder &decoder, const MemoryOperand &address, Slot out);
void emitVolatileStore64(StatementDecoder &decoder, const MemoryOperand &address, Slot value);

} // namespace irscope::emulator
