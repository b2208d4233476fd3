#pragma once

#include "replay/run/emulator/slice/Dependences.h"

/// Puts instructions and values in terms that two compiles of one program have in common.
namespace irscope::emulator {

Slice::Statement describeStatement(const Program &program, const Event &event);

Slice::Value::Type resultTypeOf(const Instruction &instruction);
Slice::Value::Type operandTypeOf(const Instruction &instruction);

/// An address becomes an offset. `arguments` has the address of each, or 0.
Slice::Value valueOf(Bits bits, Slice::Value::Type type, std::span<const uint64_t> arguments);

} // namespace irscope::emulator
