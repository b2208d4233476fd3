#pragma once

#include "replay/run/emulator/decode/StatementDecoder.h"

namespace irscope::emulator {

/// Emits a step that the lanes of a warp run together, once all that have not exited are there.
Instruction &emitForWarp(StatementDecoder &decoder, Handler handler);
/// The same for one that may stall.
Instruction &emitWaitForWarp(StatementDecoder &decoder, Handler handler);

/// The lane from which a `shfl` with these second and third operands takes its value.
unsigned shuffleSource(const Instruction &instruction, unsigned lane, uint64_t b, uint64_t c);

} // namespace irscope::emulator
