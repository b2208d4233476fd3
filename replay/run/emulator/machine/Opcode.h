#pragma once

#include <cstdint>

namespace irscope::emulator {

/// What an instruction is, for the few that the decoder looks for once a function is whole.
enum class Opcode : uint8_t {
  Other,
  Move,
  Negate,
  And,
  /// Of floats, with no rounding named, which lets ptxas fuse them.
  LooseMultiply,
  LooseAdd,
  LooseSubtract,
  Load,           ///< Of one value.
  CompareAndSwap, ///< `in` holds the address, the expected value and the new one.
  BitwiseAtomic,
  Shadow, ///< A pseudo-instruction of instrumented code.
};

} // namespace irscope::emulator
