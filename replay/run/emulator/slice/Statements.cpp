#include "replay/run/emulator/slice/Statements.h"

#include "replay/run/emulator/machine/AddressMap.h"

#include <algorithm>
#include <ranges>

namespace irscope::emulator {
namespace {

using Kind = Slice::Statement::Kind;
using ValueType = Slice::Value::Type;

/// `add.f32`, without the modifiers that say nothing of what is computed.
std::string mnemonicOf(std::string_view text) {
  constexpr std::string_view blanks = " \t\n;";
  constexpr std::string_view ignored[] = {"rn", "ftz", "uni", "sync", "aligned", "lo"};
  if (text.starts_with('@'))
    text.remove_prefix(std::min(text.find_first_of(blanks), text.size()));
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  std::string mnemonic;
  const bool compares = text.starts_with("set");
  for (const auto part : std::views::split(text.substr(0, text.find_first_of(blanks)), '.'))
    if (const std::string_view word(part.begin(), part.end());
        std::ranges::count(ignored, word) == 0 || (compares && word == "lo"))
      mnemonic.append(mnemonic.empty() ? "" : ".").append(word);
  return mnemonic;
}

Kind kindOf(const Instruction &instruction) {
  if (jumps(instruction))
    return Kind::Branch;
  if (instruction.is(Opcode::Mov) || instruction.is(Opcode::Cvta) || instruction.is(Opcode::Shfl) ||
      instruction.is(Opcode::Movmatrix))
    return Kind::Copy;
  if (instruction.effect == Effect::None || instruction.is(Opcode::Atom) ||
      instruction.is(Opcode::Red) || instruction.is(Opcode::Wgmma))
    return Kind::Compute;
  return instruction.effect == Effect::Load ? Kind::Load : Kind::Store;
}

ValueType typeOf(Type type) {
  switch (type) {
  case Type::F16:
  case Type::F16x2:
    return ValueType::F16;
  case Type::Bf16:
  case Type::Bf16x2:
    return ValueType::Bf16;
  case Type::F32:
  case Type::Tf32:
  case Type::F32x2:
    return ValueType::F32;
  case Type::F64:
    return ValueType::F64;
  default:
    return ptx::isSigned(type)                                       ? ValueType::Signed
           : ptx::infoOf(type).typeClass == ptx::TypeClass::Unsigned ? ValueType::Unsigned
                                                                     : ValueType::Bits;
  }
}

unsigned floatWidthOf(ValueType type) {
  return type == ValueType::F64                              ? 64
         : type == ValueType::F32                            ? 32
         : type == ValueType::F16 || type == ValueType::Bf16 ? 16
                                                             : 0;
}

} // namespace

Slice::Statement describeStatement(const Program &program, const Event &event) {
  const Instruction &instruction = program.code[event.pc];
  const Origin &origin = program.origins[instruction.origin];
  if (event.kind == Event::Kind::External)
    return {Kind::Call, std::string(program.functions[event.callee].name), origin.stageLine};
  if (event.kind == Event::Kind::Passed)
    return {Kind::Copy, instruction.control == Control::Call ? "call" : "ret", origin.stageLine};
  return {kindOf(instruction), mnemonicOf(origin.text) + (instruction.isMain ? "" : "'"),
          origin.stageLine};
}

ValueType resultTypeOf(const Instruction &instruction) {
  return typeOf(instruction.modes.type);
}

ValueType operandTypeOf(const Instruction &instruction) {
  return instruction.matrices != 0 ? ValueType::Bits : typeOf(instruction.modes.sourceType);
}

Slice::Value valueOf(Bits bits, ValueType type, std::span<const uint64_t> arguments) {
  const unsigned floatWidth = floatWidthOf(type);
  const auto width = static_cast<uint8_t>(bits.width);
  if (floatWidth != 0 || width != 64)
    return {bits.value, width, floatWidth == 0 || floatWidth == width ? type : ValueType::Bits};
  if (const Space space = spaceOf(bits.value); space != Space::Global)
    return {bits.value - windowBase(space), width, ValueType::Address,
            space == Space::Shared ? Slice::Value::sharedMemory : Slice::Value::stack};
  const uint64_t start = (bits.value & -allocationStride) + (allocationStride / 2);
  // Few numbers that are no address lie this near to the start of an early allocation.
  if (bits.value >> 48 == 0 || bits.value >> 52 != 0 ||
      (bits.value - start + (1ULL << 32)) >> 34 != 0)
    return {bits.value, width, type};
  Slice::Value value{bits.value - start, width, ValueType::Address};
  for (size_t number = 0; number < arguments.size(); ++number)
    if (arguments[number] / allocationStride == start / allocationStride &&
        (value.argument == 0 || bits.value - arguments[number] < value.bits))
      value = {bits.value - arguments[number], width, ValueType::Address,
               static_cast<uint16_t>(number + 1)};
  return value;
}

} // namespace irscope::emulator
