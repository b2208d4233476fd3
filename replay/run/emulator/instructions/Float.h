#pragma once

#include "replay/run/emulator/decode/ProgramBuilder.h"

/// What the fusion of products into sums is made of.
namespace irscope::emulator {

/// `out = -in`, in the type and for the statement of `like`.
Instruction negation(const Instruction &like, Slot out, Slot in, ProgramBuilder &builder);

/// `sum`, changed to compute `a * b + c` with one rounding.
Instruction asFusedMultiplyAdd(Instruction sum, Slot a, Slot b, Slot c);

} // namespace irscope::emulator
