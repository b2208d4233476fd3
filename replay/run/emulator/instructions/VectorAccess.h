#pragma once

#include "replay/run/emulator/decode/StatementDecoder.h"

#include <mutex>

/// Accesses that are wider than one register.
namespace irscope::emulator {

/// The elements of the operand that a load, a store or an atomic moves. It changes the modes so
/// that 128 bits count as two elements of 64.
std::vector<ptx::Operand> accessedElements(StatementDecoder &decoder, size_t index);

/// For a vector of `bytes` that is accessed a piece at a time: emits the checks that concern the
/// whole. Gives the same address, in a register that no piece overwrites.
MemoryOperand emitVectorCheck(StatementDecoder &decoder, MemoryOperand address, unsigned bytes,
                              bool onlyGlobal);

/// Held by each atomic or volatile access of 128 bits, which the host cannot make in one step.
std::mutex &wideAccessMutex();

} // namespace irscope::emulator
