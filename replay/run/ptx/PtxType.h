#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace irscope::ptx {

// clang-format off
enum class Type : uint8_t {
  None, Pred,
  B8, B16, B32, B64, B128,
  U8, U16, U32, U64, U16x2,
  S8, S16, S32, S64, S16x2,
  F16, F16x2, Bf16, Bf16x2, Tf32, F32, F64, E4m3x2, E5m2x2,
  F32x2, E2m1x2, E2m3x2, E3m2x2, Ue8m0x2,
};
// clang-format on

enum class TypeClass : uint8_t { Bits, Unsigned, Signed, Float };

struct TypeInfo {
  std::string_view name;
  TypeClass typeClass;
  /// Of the whole value, both halves of a pair included.
  uint8_t bytes;
  bool pair = false;
};

/// In the order of Type.
inline constexpr std::array<TypeInfo, 31> typeTable{{
    {"", TypeClass::Bits, 0},
    {"pred", TypeClass::Bits, 1},
    {"b8", TypeClass::Bits, 1},
    {"b16", TypeClass::Bits, 2},
    {"b32", TypeClass::Bits, 4},
    {"b64", TypeClass::Bits, 8},
    {"b128", TypeClass::Bits, 16},
    {"u8", TypeClass::Unsigned, 1},
    {"u16", TypeClass::Unsigned, 2},
    {"u32", TypeClass::Unsigned, 4},
    {"u64", TypeClass::Unsigned, 8},
    {"u16x2", TypeClass::Unsigned, 4, true},
    {"s8", TypeClass::Signed, 1},
    {"s16", TypeClass::Signed, 2},
    {"s32", TypeClass::Signed, 4},
    {"s64", TypeClass::Signed, 8},
    {"s16x2", TypeClass::Signed, 4, true},
    {"f16", TypeClass::Float, 2},
    {"f16x2", TypeClass::Float, 4, true},
    {"bf16", TypeClass::Float, 2},
    {"bf16x2", TypeClass::Float, 4, true},
    {"tf32", TypeClass::Float, 4},
    {"f32", TypeClass::Float, 4},
    {"f64", TypeClass::Float, 8},
    {"e4m3x2", TypeClass::Float, 2, true},
    {"e5m2x2", TypeClass::Float, 2, true},
    {"f32x2", TypeClass::Float, 8, true},
    {"e2m1x2", TypeClass::Float, 1, true},
    {"e2m3x2", TypeClass::Float, 2, true},
    {"e3m2x2", TypeClass::Float, 2, true},
    {"ue8m0x2", TypeClass::Float, 2, true},
}};

constexpr const TypeInfo &infoOf(Type type) {
  return typeTable[static_cast<size_t>(type)];
}
constexpr unsigned bytesOf(Type type) {
  return infoOf(type).bytes;
}
constexpr unsigned bitsOf(Type type) {
  return 8 * bytesOf(type);
}
constexpr bool isSigned(Type type) {
  return infoOf(type).typeClass == TypeClass::Signed;
}
constexpr bool isFloat(Type type) {
  return infoOf(type).typeClass == TypeClass::Float;
}
constexpr bool isPair(Type type) {
  return infoOf(type).pair;
}

/// `name` has no leading dot.
constexpr std::optional<Type> typeNamed(std::string_view name) {
  for (size_t index = 1; index < typeTable.size(); ++index)
    if (typeTable[index].name == name)
      return static_cast<Type>(index);
  return std::nullopt;
}

/// A state space. Generic is the absence of one in an instruction.
enum class Space : uint8_t { Generic, Global, Shared, Local, Const, Param, Reg };

/// In the order of Space.
inline constexpr std::array<std::string_view, 7> spaceNames{"generic", "global", "shared", "local",
                                                            "const",   "param",  "reg"};

constexpr std::string_view nameOf(Space space) {
  return spaceNames[static_cast<size_t>(space)];
}

constexpr std::optional<Space> spaceNamed(std::string_view name) {
  for (size_t index = 1; index < spaceNames.size(); ++index)
    if (spaceNames[index] == name)
      return static_cast<Space>(index);
  return std::nullopt;
}

} // namespace irscope::ptx
