#pragma once

#include "replay/run/emulator/decode/StatementDecoder.h"

#include <span>

namespace irscope::emulator {

/// One bit for each Type.
using TypeSet = uint64_t;

template <typename... Types> constexpr TypeSet typeSet(Types... types) {
  return ((TypeSet{1} << static_cast<unsigned>(types)) | ...);
}

namespace types {
inline constexpr TypeSet none = typeSet(Type::None);
inline constexpr TypeSet any = ~TypeSet{0};
inline constexpr TypeSet pred = typeSet(Type::Pred);
inline constexpr TypeSet b16 = typeSet(Type::B16), b32 = typeSet(Type::B32),
                         b64 = typeSet(Type::B64);
inline constexpr TypeSet u16 = typeSet(Type::U16), u32 = typeSet(Type::U32),
                         u64 = typeSet(Type::U64);
inline constexpr TypeSet s16 = typeSet(Type::S16), s32 = typeSet(Type::S32),
                         s64 = typeSet(Type::S64);
inline constexpr TypeSet f16 = typeSet(Type::F16), f16x2 = typeSet(Type::F16x2);
inline constexpr TypeSet f32 = typeSet(Type::F32), f64 = typeSet(Type::F64);
inline constexpr TypeSet b128 = typeSet(Type::B128), f32x2 = typeSet(Type::F32x2);
inline constexpr TypeSet bits = b16 | b32 | b64;
inline constexpr TypeSet signedIntegers = s16 | s32 | s64;
inline constexpr TypeSet integers = signedIntegers | u16 | u32 | u64;
inline constexpr TypeSet bytes = typeSet(Type::B8, Type::U8, Type::S8);
inline constexpr TypeSet integerPairs = typeSet(Type::U16x2, Type::S16x2);
inline constexpr TypeSet halves = f16 | f16x2 | typeSet(Type::Bf16, Type::Bf16x2);
inline constexpr TypeSet floats = halves | f32 | f64;
/// What an ordinary register holds.
inline constexpr TypeSet values = bits | integers | f32 | f64;
} // namespace types

/// What a row does with a statement.
struct Semantics {
  void (*decode)(StatementDecoder &) = nullptr;
  /// The rest is for `decode` to read.
  unsigned sources = 0;
  Handler handler;
  Scalar scalar = nullptr;
};

/// The first row that matches a statement decodes it, so special forms go before general ones.
struct InstructionRow {
  /// The opcode and the modifiers that must be there, in any order: `mul.wide`. Several opcodes
  /// may share a row: `atom|red.add`.
  std::string_view name;
  /// The modifiers that may be there too, between spaces. A capital names a group, as `Rounding`,
  /// and a final `*` stands for any ending.
  std::string_view options;
  /// The statement's first type must be one of these.
  TypeSet types;
  Semantics semantics;
};

/// Null where the emulator lacks the instruction in this form.
const InstructionRow *findInstruction(Opcode opcode, const std::vector<std::string_view> &modifiers,
                                      Type type);

/// Decodes `op d, a, b, ...` into one instruction with the row's handler and scalar.
void decodePlain(StatementDecoder &decoder);
/// For a hint, or whatever else changes nothing here.
inline void decodeNothing(StatementDecoder & /*decoder*/) {}

/// For the rare forms: one call of `function` for each lane, whatever the type.
Semantics scalar(unsigned sources, Scalar function);

std::span<const InstructionRow> integerInstructions();
std::span<const InstructionRow> packedInstructions();
std::span<const InstructionRow> videoInstructions();
std::span<const InstructionRow> bitInstructions();
std::span<const InstructionRow> floatInstructions();
std::span<const InstructionRow> compareInstructions();
std::span<const InstructionRow> convertInstructions();
std::span<const InstructionRow> moveInstructions();
std::span<const InstructionRow> loadStoreInstructions();
std::span<const InstructionRow> fillInstructions();
std::span<const InstructionRow> atomicInstructions();
std::span<const InstructionRow> matrixMemoryInstructions();
std::span<const InstructionRow> matrixProductInstructions();
std::span<const InstructionRow> warpInstructions();
std::span<const InstructionRow> controlInstructions();
std::span<const InstructionRow> shadowInstructions();
std::span<const InstructionRow> jitterInstructions();
std::span<const InstructionRow> probeInstructions();
std::span<const InstructionRow> tapInstructions();

using InstructionTable = std::span<const InstructionRow> (*)();
/// Of the operations that go on beside their threads, and of what waits for them.
std::span<const InstructionTable> asynchronousTables();

} // namespace irscope::emulator
