#pragma once

#include "replay/run/emulator/machine/Program.h"

/// A GPU has no atomics on bytes and few on halves, so a compiler works on the word around them and
/// leaves its other bytes as they are. Those may be out of bounds, unwritten or another thread's,
/// so only the bytes that such an atomic changes count as accessed.
namespace irscope::emulator {

inline constexpr unsigned wordBytes = 4;
/// The input of an atomic whose low bits say which byte of the word it is for, where that is known.
inline constexpr size_t byteAddressInput = 3;

/// The Modes::variant of an `atom` or a `red`.
enum class AtomicKind : uint8_t {
  Other,
  Bitwise,
  Swap,         ///< A `cas`. `in` holds the address, the expected value and the new one.
  UntracedSwap, ///< One whose expected value comes through the stack.
};

inline AtomicKind atomicKindOf(const Instruction &instruction) {
  return instruction.is(Opcode::Atom) || instruction.is(Opcode::Red)
             ? static_cast<AtomicKind>(instruction.modes.variant)
             : AtomicKind::Other;
}
inline bool mayBeWidened(const Instruction &instruction) {
  return atomicKindOf(instruction) != AtomicKind::Other;
}
inline bool isCompareAndSwap(const Instruction &instruction) {
  return atomicKindOf(instruction) >= AtomicKind::Swap;
}

/// Runs a 32-bit `cas`, `and`, `or` or `xor` for one lane, if its word may be shared in this way.
/// Gives whether it changed memory, or nothing where the word is an ordinary one.
std::optional<bool> updateAsWidened(Warp &warp, const Instruction &instruction, unsigned lane);

/// The handler of the 32-bit load that starts a compare-and-swap loop.
void loadSeedWord(Warp &warp, const Instruction &instruction, LaneMask mask);

} // namespace irscope::emulator
