#include "replay/run/emulator/instructions/Lanewise.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

constexpr uint64_t notFound = 0xffffffff;

uint64_t shiftLeft(uint64_t a, uint32_t count) {
  return count < 64 ? a << count : 0;
}

template <typename T> T shiftRight(T a, uint32_t count) {
  constexpr uint32_t width = 8 * sizeof(T);
  if constexpr (std::is_signed_v<T>)
    return a >> std::min(count, width - 1);
  else
    return count < width ? a >> count : 0;
}

uint64_t isZero(const Inputs &in, const Modes &modes) {
  return extend(in.a, modes.type) == 0;
}

uint64_t countOnes(const Inputs &in, const Modes &modes) {
  return std::popcount(extend(in.a, modes.type));
}

uint64_t countLeadingZeros(const Inputs &in, const Modes &modes) {
  return ptx::bitsOf(modes.type) - std::bit_width(extend(in.a, modes.type));
}

uint64_t reverseBits(const Inputs &in, const Modes &modes) {
  uint64_t reversed = 0;
  for (unsigned bit = 0; bit < ptx::bitsOf(modes.type); ++bit)
    reversed = reversed << 1 | (in.a >> bit & 1);
  return reversed;
}

template <bool asShift> uint64_t findHighestBit(const Inputs &in, const Modes &modes) {
  const uint64_t value = extend(exact(in.a, modes.type) < 0 ? ~in.a : in.a, modes.type);
  if (value == 0)
    return notFound;
  return asShift ? ptx::bitsOf(modes.type) - std::bit_width(value) : std::bit_width(value) - 1;
}

/// `fns`: the c-th set bit of a, counting up or down from bit b.
uint64_t findNthBit(const Inputs &in, const Modes & /*modes*/) {
  const int64_t offset = static_cast<int32_t>(in.c);
  auto position = static_cast<uint32_t>(in.b);
  if (offset == 0)
    return position < 32 && (in.a >> position & 1) != 0 ? position : notFound;
  for (int64_t left = std::abs(offset); position < 32; position += offset > 0 ? 1 : -1)
    if ((in.a >> position & 1) != 0 && --left == 0)
      return position;
  return notFound;
}

/// A position or a length. The PTX ISA keeps 8 bits of it, but for 64-bit values ptxas keeps all.
uint32_t fieldBound(uint64_t operand, const Modes &modes) {
  return ptx::bitsOf(modes.type) == 64 ? operand : operand & 0xff;
}

uint64_t extractField(const Inputs &in, const Modes &modes) {
  const unsigned position = fieldBound(in.b, modes);
  const unsigned length = std::min(fieldBound(in.c, modes), 64U);
  if (length == 0)
    return 0;
  const bool isSigned = ptx::isSigned(modes.type);
  const uint64_t value = extend(in.a, modes.type);
  const uint64_t shifted =
      isSigned ? shiftRight<int64_t>(value, position) : shiftRight<uint64_t>(value, position);
  return extend(shifted, length, isSigned);
}

uint64_t insertField(const Inputs &in, const Modes &modes) {
  const unsigned position = fieldBound(in.c, modes);
  const uint64_t field = shiftLeft(lowBits(fieldBound(in.d, modes)), position);
  return (in.b & ~field) | (shiftLeft(in.a, position) & field);
}

/// A count of bits under `.clamp` or `.wrap`.
template <bool clamp> unsigned bitCount(uint64_t operand) {
  return clamp ? std::min<uint32_t>(operand, 32) : operand & 31;
}

template <bool clamp> uint64_t fieldMask(const Inputs &in, const Modes & /*modes*/) {
  return lowBits(bitCount<clamp>(in.b)) << bitCount<clamp>(in.a);
}

template <bool clamp> uint64_t extendField(const Inputs &in, const Modes &modes) {
  const unsigned length = bitCount<clamp>(in.b);
  return length == 0 ? 0 : extend(in.a, length, ptx::isSigned(modes.type));
}

uint64_t concatenated(const Inputs &in) {
  return in.b << 32 | (in.a & 0xffffffff);
}

template <bool clamp> uint64_t funnelLeft(const Inputs &in, const Modes & /*modes*/) {
  return concatenated(in) << bitCount<clamp>(in.c) >> 32;
}

template <bool clamp> uint64_t funnelRight(const Inputs &in, const Modes & /*modes*/) {
  return concatenated(in) >> bitCount<clamp>(in.c);
}

uint64_t permuteBytes(const Inputs &in, const Modes & /*modes*/) {
  uint64_t result = 0;
  for (unsigned index = 0; index < 4; ++index) {
    const unsigned selector = in.c >> 4 * index;
    const auto byte = static_cast<int8_t>(concatenated(in) >> 8 * (selector & 7));
    result |= uint64_t{static_cast<uint8_t>((selector & 8) != 0 ? byte >> 7 : byte)} << 8 * index;
  }
  return result;
}

/// A mode of `prmt` is four fixed selectors, of which c picks one.
template <uint16_t... selectors> uint64_t permuteInMode(const Inputs &in, const Modes &modes) {
  constexpr uint16_t choices[] = {selectors...};
  return permuteBytes({in.a, in.b, choices[in.c & 3]}, modes);
}

uint64_t lookUpLogic(const Inputs &in, const Modes & /*modes*/) {
  uint64_t result = 0;
  for (unsigned row = 0; row < 8; ++row)
    if ((in.d >> row & 1) != 0)
      result |= ((row & 4) != 0 ? in.a : ~in.a) & ((row & 2) != 0 ? in.b : ~in.b) &
                ((row & 1) != 0 ? in.c : ~in.c);
  return result;
}

/// `lop3.or d|p, a, b, c, table, q` and `lop3.and`.
void decodeLogicWithPredicate(StatementDecoder &decoder) {
  decoder.expectOperands(6);
  const std::array<Slot, 2> out = decoder.destinationPair(0);
  const Slot result = decoder.compute(
      lookUpLogic, {decoder.source(1), decoder.source(2), decoder.source(3), decoder.source(4)});
  const Slot anySet = decoder.compute(eachLane<invertBits>, {decoder.compute(isZero, {result})});
  decoder.emit(decoder.has("or") ? eachLane<orBits> : eachLane<andBits>, out[1],
               {anySet, decoder.source(decoder.operand(5), Type::Pred)});
  decoder.emit(eachLane<copyBits>, out[0], {result});
}

} // namespace

std::span<const InstructionRow> bitInstructions() {
  using namespace types;
  constexpr TypeSet words = u32 | s32 | u64 | s64;
  static const InstructionRow rows[] = {
      {"and", "", bits | pred, fast<andBits>},
      {"or", "", bits | pred, fast<orBits>},
      {"xor", "", bits | pred, fast<xorBits>},
      {"not", "", bits | pred, fast<invertBits>},
      {"cnot", "", bits, scalar(1, isZero)},
      {"lop3", "", b32, scalar(4, lookUpLogic)},
      {"lop3", "or and", b32, {decodeLogicWithPredicate}},

      {"shl", "", bits, fast<shiftLeft>},
      {"shr", "", s16, fast<shiftRight<int16_t>>},
      {"shr", "", s32, fast<shiftRight<int32_t>>},
      {"shr", "", s64, fast<shiftRight<int64_t>>},
      {"shr", "", u16 | b16, fast<shiftRight<uint16_t>>},
      {"shr", "", u32 | b32, fast<shiftRight<uint32_t>>},
      {"shr", "", u64 | b64, fast<shiftRight<uint64_t>>},
      {"shf.l.clamp", "", b32, scalar(3, funnelLeft<true>)},
      {"shf.l.wrap", "", b32, scalar(3, funnelLeft<false>)},
      {"shf.r.clamp", "", b32, scalar(3, funnelRight<true>)},
      {"shf.r.wrap", "", b32, scalar(3, funnelRight<false>)},

      {"popc", "", b32 | b64, scalar(1, countOnes)},
      {"clz", "", b32 | b64, scalar(1, countLeadingZeros)},
      {"brev", "", b32 | b64, scalar(1, reverseBits)},
      {"bfind", "", words, scalar(1, findHighestBit<false>)},
      {"bfind.shiftamt", "", words, scalar(1, findHighestBit<true>)},
      {"fns", "", b32, scalar(3, findNthBit)},
      {"bfe", "", words, scalar(3, extractField)},
      {"bfi", "", b32 | b64, scalar(4, insertField)},
      {"bmsk.clamp", "", b32, scalar(2, fieldMask<true>)},
      {"bmsk.wrap", "", b32, scalar(2, fieldMask<false>)},
      {"szext.clamp", "", u32 | s32, scalar(2, extendField<true>)},
      {"szext.wrap", "", u32 | s32, scalar(2, extendField<false>)},

      {"prmt", "", b32, scalar(3, permuteBytes)},
      {"prmt.f4e", "", b32, scalar(3, permuteInMode<0x3210, 0x4321, 0x5432, 0x6543>)},
      {"prmt.b4e", "", b32, scalar(3, permuteInMode<0x5670, 0x6701, 0x7012, 0x0123>)},
      {"prmt.rc8", "", b32, scalar(3, permuteInMode<0x0000, 0x1111, 0x2222, 0x3333>)},
      {"prmt.ecl", "", b32, scalar(3, permuteInMode<0x3210, 0x3211, 0x3222, 0x3333>)},
      {"prmt.ecr", "", b32, scalar(3, permuteInMode<0x0000, 0x1110, 0x2210, 0x3210>)},
      {"prmt.rc16", "", b32, scalar(3, permuteInMode<0x1010, 0x3232, 0x1010, 0x3232>)},
  };
  return rows;
}

} // namespace irscope::emulator
