#pragma once

#include "replay/run/emulator/decode/StatementDecoder.h"

namespace irscope::emulator {

/// Replaces the value at `address` with what `update` makes of it, `b` and `c`. `out` gets the old
/// value. The statement's type gives the size.
void emitAtomic(StatementDecoder &decoder, const MemoryOperand &address, Scalar update, Slot out,
                Slot b, Slot c = zeroSlot);

} // namespace irscope::emulator
