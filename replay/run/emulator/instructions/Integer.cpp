#include "replay/run/emulator/decode/FunctionDecoder.h"
#include "replay/run/emulator/instructions/Lanewise.h"

#include <algorithm>

namespace irscope::emulator {
namespace {

uint64_t subtract(uint64_t a, uint64_t b) {
  return a - b;
}
uint64_t negate(uint64_t a) {
  return -a;
}
template <typename T> T multiply(T a, T b) {
  return a * b;
}
template <typename T> T multiplyAdd(T a, T b, T c) {
  return a * b + c;
}
template <typename T> uint64_t multiplyWide(T a, T b) {
  return static_cast<uint64_t>(a) * static_cast<uint64_t>(b);
}
template <typename T> uint64_t multiplyAddWide(T a, T b, uint64_t c) {
  return multiplyWide(a, b) + c;
}
template <typename T> T minimum(T a, T b) {
  return std::min(a, b);
}
template <typename T> T maximum(T a, T b) {
  return std::max(a, b);
}

// PTX leaves the result of a division by zero to the machine. In a kernel it is all ones, like
// poison.
template <typename T> uint64_t divide(T a, T b) {
  if (b == 0)
    return ~uint64_t{0};
  return std::is_signed_v<T> && b == T(-1) ? negate(a) : a / b;
}
template <typename T> uint64_t modulo(T a, T b) {
  if (b == 0)
    return ~uint64_t{0};
  return std::is_signed_v<T> && b == T(-1) ? 0 : a % b;
}

/// A CPU traps on these, and LLVM's IR leaves them undefined.
void checkDivision(Warp &warp, const Instruction &instruction, LaneMask /*mask*/) {
  const Type type = instruction.modes.type;
  const Exact dividend = exact(*warp.lanes(instruction.in[0]), type);
  const Exact divisor = exact(*warp.lanes(instruction.in[1]), type);
  if (divisor == 0)
    Warp::fault(0, "integer division by zero");
  if (divisor == -1 && dividend == -(Exact{1} << (ptx::bitsOf(type) - 1)))
    Warp::fault(0,
                fmt::format("the division of {} by -1 overflows", static_cast<int64_t>(dividend)));
}

void decodeDivision(StatementDecoder &decoder) {
  if (decoder.function().builder().program().isHost())
    decoder.emit(checkDivision, decoder.sink(), {decoder.source(1), decoder.source(2)});
  decodePlain(decoder);
}

template <auto function> constexpr Semantics division{decodeDivision, 2, eachLane<function>};

uint64_t productHigh(const Inputs &in, const Modes &modes) {
  const auto product = static_cast<__uint128_t>(exact(in.a, modes.type)) *
                       static_cast<__uint128_t>(exact(in.b, modes.type));
  return product >> ptx::bitsOf(modes.type);
}

uint64_t productLow(const Inputs &in, const Modes &modes) {
  return extend(in.a, modes.type) * extend(in.b, modes.type);
}

template <unsigned shift> uint64_t product24(const Inputs &in, const Modes &modes) {
  const bool isSigned = ptx::isSigned(modes.type);
  return extend(in.a, 24, isSigned) * extend(in.b, 24, isSigned) >> shift;
}

uint64_t sum(uint64_t a, uint64_t b, const Modes &modes) {
  return modes.saturate ? saturated(exact(a, modes.type) + exact(b, modes.type), modes.type)
                        : a + b;
}

template <Scalar product> uint64_t plusThird(const Inputs &in, const Modes &modes) {
  return sum(product(in, modes), in.c, modes);
}

uint64_t add(const Inputs &in, const Modes &modes) {
  return sum(in.a, in.b, modes);
}

uint64_t subtractSaturating(const Inputs &in, const Modes &modes) {
  return saturated(exact(in.a, modes.type) - exact(in.b, modes.type), modes.type);
}

uint64_t absolute(const Inputs &in, const Modes &modes) {
  return exact(in.a, modes.type) < 0 ? -in.a : in.a;
}

uint64_t absoluteDifferencePlus(const Inputs &in, const Modes &modes) {
  return in.c + (exact(in.a, modes.type) < exact(in.b, modes.type) ? in.b - in.a : in.a - in.b);
}

template <bool greatest> uint64_t extreme(const Inputs &in, const Modes &modes) {
  const Exact a = exact(in.a, modes.type);
  const Exact b = exact(in.b, modes.type);
  const Exact chosen = (a < b) == greatest ? b : a;
  return modes.relu && chosen < 0 ? 0 : static_cast<uint64_t>(chosen);
}

template <Scalar function> uint64_t onBothHalves(const Inputs &in, const Modes &modes) {
  Modes half = modes;
  half.type = ptx::isSigned(modes.type) ? Type::S16 : Type::U16;
  return (function(in, half) & 0xffff) | function({in.a >> 16, in.b >> 16}, half) << 16;
}

/// `dp4a` and `dp2a`: the elements of a times bytes of b, from `firstByte` on.
template <unsigned count, unsigned firstByte> uint64_t dot(const Inputs &in, const Modes &modes) {
  constexpr unsigned width = 32 / count;
  uint64_t total = in.c;
  for (unsigned index = 0; index < count; ++index)
    total += extend(in.a >> index * width, width, ptx::isSigned(modes.type)) *
             extend(in.b >> 8 * (firstByte + index), 8, ptx::isSigned(modes.sourceType));
  return total;
}

/// a plus b and the carry c, with the new carry above the type's bits. A GPU subtracts by adding
/// the complement, so there its flag means "no borrow", which shows when chains are mixed.
template <bool subtracting> Exact withCarry(const Inputs &in, const Modes &modes) {
  const uint64_t mask = lowBits(ptx::bitsOf(modes.type));
  return Exact{in.a & mask} + ((subtracting ? ~in.b : in.b) & mask) + (in.c & 1);
}

template <bool subtracting> uint64_t carriedResult(const Inputs &in, const Modes &modes) {
  return static_cast<uint64_t>(withCarry<subtracting>(in, modes));
}

template <bool subtracting> uint64_t carriedOut(const Inputs &in, const Modes &modes) {
  return static_cast<uint64_t>(withCarry<subtracting>(in, modes) >> ptx::bitsOf(modes.type));
}

template <bool subtracting, bool carryIn> void decodeCarrying(StatementDecoder &decoder) {
  const Scalar product = decoder.row().semantics.scalar;
  decoder.expectOperands(product != nullptr ? 4 : 3);
  Slot a = decoder.source(1);
  Slot b = decoder.source(2);
  if (product != nullptr) {
    a = decoder.compute(product, {a, b});
    b = decoder.source(3);
  }
  const Slot carry = decoder.function().carry();
  const Slot in = carryIn ? carry : decoder.constant(subtracting);
  const Slot result = decoder.compute(carriedResult<subtracting>, {a, b, in});
  if (decoder.has("cc"))
    decoder.emit(carriedOut<subtracting>, carry, {a, b, in});
  decoder.emit(eachLane<copyBits>, decoder.destination(0), {result});
}

} // namespace

std::span<const InstructionRow> integerInstructions() {
  using namespace types;
  constexpr TypeSet words = u32 | s32 | u64 | s64;
  static const InstructionRow rows[] = {
      {"add", "", integers, fast<addBits>},
      {"add", "", integerPairs, scalar(2, onBothHalves<add>)},
      {"add.sat", "", s32, scalar(2, add)},
      {"sub", "", integers, fast<subtract>},
      {"sub.sat", "", s32, scalar(2, subtractSaturating)},
      {"neg", "", signedIntegers, fast<negate>},
      {"abs", "", signedIntegers, scalar(1, absolute)},
      {"sad", "", integers, scalar(3, absoluteDifferencePlus)},

      {"mul.lo", "", u64 | s64, fast<multiply<uint64_t>>},
      {"mul.lo", "", integers, fast<multiply<uint32_t>>},
      {"mul.hi", "", integers, scalar(2, productHigh)},
      {"mul.wide", "", s32, fast<multiplyWide<int32_t>>},
      {"mul.wide", "", u32, fast<multiplyWide<uint32_t>>},
      {"mul.wide", "", s16 | u16, scalar(2, productLow)},
      {"mad.lo", "", u64 | s64, fast<multiplyAdd<uint64_t>>},
      {"mad.lo", "", integers, fast<multiplyAdd<uint32_t>>},
      {"mad.hi", "sat", integers, scalar(3, plusThird<productHigh>)},
      {"mad.wide", "", s32, fast<multiplyAddWide<int32_t>>},
      {"mad.wide", "", u32, fast<multiplyAddWide<uint32_t>>},
      {"mad.wide", "", s16 | u16, scalar(3, plusThird<productLow>)},
      {"mul24.lo", "", s32 | u32, scalar(2, product24<0>)},
      {"mul24.hi", "", s32 | u32, scalar(2, product24<16>)},
      {"mad24.lo", "", s32 | u32, scalar(3, plusThird<product24<0>>)},
      {"mad24.hi", "sat", s32 | u32, scalar(3, plusThird<product24<16>>)},
      {"dp4a", "Types", s32 | u32, scalar(3, dot<4, 0>)},
      {"dp2a.lo", "Types", s32 | u32, scalar(3, dot<2, 0>)},
      {"dp2a.hi", "Types", s32 | u32, scalar(3, dot<2, 2>)},

      {"div", "", s16, division<divide<int16_t>>},
      {"div", "", u16, division<divide<uint16_t>>},
      {"div", "", s32, division<divide<int32_t>>},
      {"div", "", u32, division<divide<uint32_t>>},
      {"div", "", s64, division<divide<int64_t>>},
      {"div", "", u64, division<divide<uint64_t>>},
      {"rem", "", s16, division<modulo<int16_t>>},
      {"rem", "", u16, division<modulo<uint16_t>>},
      {"rem", "", s32, division<modulo<int32_t>>},
      {"rem", "", u32, division<modulo<uint32_t>>},
      {"rem", "", s64, division<modulo<int64_t>>},
      {"rem", "", u64, division<modulo<uint64_t>>},

      {"min", "", s32, fast<minimum<int32_t>>},
      {"min", "", s64, fast<minimum<int64_t>>},
      {"min", "relu", integers, scalar(2, extreme<false>)},
      {"min", "relu", integerPairs, scalar(2, onBothHalves<extreme<false>>)},
      {"max", "", s32, fast<maximum<int32_t>>},
      {"max", "", u32, fast<maximum<uint32_t>>},
      {"max", "", s64, fast<maximum<int64_t>>},
      {"max", "relu", integers, scalar(2, extreme<true>)},
      {"max", "relu", integerPairs, scalar(2, onBothHalves<extreme<true>>)},

      {"add.cc", "", words, {decodeCarrying<false, false>}},
      {"addc", "cc", words, {decodeCarrying<false, true>}},
      {"sub.cc", "", words, {decodeCarrying<true, false>}},
      {"subc", "cc", words, {decodeCarrying<true, true>}},
      {"mad.lo.cc", "", words, {.decode = decodeCarrying<false, false>, .scalar = productLow}},
      {"mad.hi.cc", "", words, {.decode = decodeCarrying<false, false>, .scalar = productHigh}},
      {"madc.lo", "cc", words, {.decode = decodeCarrying<false, true>, .scalar = productLow}},
      {"madc.hi", "cc", words, {.decode = decodeCarrying<false, true>, .scalar = productHigh}},
  };
  return rows;
}

} // namespace irscope::emulator
