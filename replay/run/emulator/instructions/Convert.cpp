#include "replay/run/emulator/instructions/FloatFormat.h"
#include "replay/run/emulator/instructions/Lanewise.h"

#include <algorithm>
#include <cmath>

namespace irscope::emulator {
namespace {

template <typename To, typename From> To cast(From a) {
  return static_cast<To>(a);
}

uint64_t integerToInteger(const Inputs &in, const Modes &modes) {
  return modes.saturate ? saturated(exact(in.a, modes.sourceType), modes.type)
                        : extend(extend(in.a, modes.sourceType), modes.type);
}

/// In a conversion, `.ftz` concerns only the side that is f32.
double sourceFloat(uint64_t bits, const Modes &modes) {
  return unpackFloat(bits, modes.sourceType,
                     modes.flushSubnormals && modes.sourceType == Type::F32);
}

uint64_t resultFloat(double value, Modes modes) {
  modes.flushSubnormals = modes.flushSubnormals && modes.type == Type::F32;
  return packFloat(value, modes);
}

uint64_t integerToFloat(const Inputs &in, const Modes &modes) {
  const uint64_t value = extend(in.a, modes.sourceType);
  // When it rounds down, the host's conversion of an unsigned zero may give -0.
  if (value == 0)
    return 0;
  const bool negative = exact(in.a, modes.sourceType) < 0;
  if (modes.type == Type::F64)
    return resultFloat(negative ? static_cast<double>(static_cast<int64_t>(value))
                                : static_cast<double>(value),
                       modes);
  // Bits that a double cannot hold fold into one, so that only the last step rounds.
  uint64_t magnitude = negative ? -value : value;
  if (magnitude >> 53 != 0 && (magnitude & 0x7ff) != 0)
    magnitude = (magnitude & ~uint64_t{0x7ff}) | 0x800;
  const auto rounded = static_cast<double>(magnitude);
  return resultFloat(negative ? -rounded : rounded, modes);
}

uint64_t floatToInteger(const Inputs &in, const Modes &modes) {
  const double value = std::nearbyint(sourceFloat(in.a, modes));
  if (!std::isnan(value))
    return saturated(static_cast<Exact>(std::clamp(value, -0x1p65, 0x1p65)), modes.type);
  const unsigned bits = ptx::bitsOf(modes.type);
  const bool givesZero = modes.sourceType != Type::F64 && bits != 64;
  return givesZero ? 0 : extend(uint64_t{1} << (bits - 1), modes.type);
}

uint64_t floatToWhole(const Inputs &in, const Modes &modes) {
  return resultFloat(std::nearbyint(sourceFloat(in.a, modes)), modes);
}

uint64_t floatToFloat(const Inputs &in, const Modes &modes) {
  // ptxas drops the `.ftz` of a conversion to f16, whatever the PTX ISA says.
  const bool toHalf = modes.type == Type::F16 || modes.type == Type::F16x2;
  return resultFloat(toHalf ? unpackFloat(in.a, modes.sourceType, false) : sourceFloat(in.a, modes),
                     modes);
}

uint64_t floatsToPair(const Inputs &in, const Modes &modes) {
  return floatToFloat(in, modes) << elementBits(modes.type) | floatToFloat({in.b}, modes);
}

uint64_t pairToPair(const Inputs &in, const Modes &modes) {
  return floatsToPair({in.a >> elementBits(modes.sourceType), in.a}, modes);
}

/// `.rs`: away from zero where adding the random bits to the discarded ones carries.
uint64_t roundedAtRandom(uint32_t single, uint16_t random, Modes modes) {
  const double value = fromBits<float>(single);
  const bool toHalf = modes.type == Type::F16x2;
  const BinaryFloat format = toHalf ? halfFormat : brainFloatFormat;
  const int randomBits = toHalf ? 13 : 16;
  bool carries = false;
  if (std::isfinite(value) && value != 0) {
    const int lastPlace =
        std::max(std::ilogb(value), 1 - format.bias()) - static_cast<int>(format.fractionBits);
    const double discarded = std::fmod(std::ldexp(std::fabs(value), -lastPlace), 1);
    carries = discarded + std::ldexp(random & lowBits(randomBits), -randomBits) >= 1;
  }
  modes.rounding = !carries ? Rounding::TowardZero : value < 0 ? Rounding::Down : Rounding::Up;
  return packFloat(value, modes);
}

uint64_t floatsToPairAtRandom(const Inputs &in, const Modes &modes) {
  return roundedAtRandom(in.a, in.c >> 16, modes) << 16 | roundedAtRandom(in.b, in.c, modes);
}

void refuseFourAtRandom(StatementDecoder & /*decoder*/) {
  StatementDecoder::refuse(
      "the PTX ISA does not say how the four values of `cvt.rs` share their random bits");
}

/// `cvt.pack`: two saturated values, below what is left of c.
template <unsigned bits, bool isSigned> uint64_t packIntegers(const Inputs &in, const Modes &) {
  constexpr int32_t lowest = isSigned ? -(1 << (bits - 1)) : 0;
  const auto field = [&](int32_t value) {
    return std::clamp(value, lowest, lowest + (1 << bits) - 1) & lowBits(bits);
  };
  return (in.c << bits | field(in.a)) << bits | field(in.b);
}

/// Null for the forms that need a Scalar.
Handler fastConversion(const StatementDecoder &decoder, const Modes &modes) {
  if (modes.saturate || modes.saturateFinite || modes.relu || modes.flushSubnormals ||
      modes.rounding != Rounding::NearestEven || decoder.has("rni"))
    return nullptr;
  struct Row {
    TypeSet to, from;
    Handler handler;
  };
  using namespace types;
  static constexpr Row rows[] = {
      {u64 | s64, s32, eachLane<cast<int64_t, int32_t>>},
      {u64 | s64, u32, eachLane<cast<uint64_t, uint32_t>>},
      {u32, u64 | s64, eachLane<cast<uint64_t, uint32_t>>},
      {u32 | s32 | u64 | s64, u16, eachLane<cast<uint64_t, uint16_t>>},
      {u16, integers, eachLane<cast<uint64_t, uint16_t>>},
      {f32, s32, eachLane<cast<float, int32_t>>},
      {f32, f16, eachLane<halfToFloat>},
      {f16, f32, eachLane<floatToHalf>},
      {f32, f64, eachLane<cast<float, double>>},
      {f64, f32, eachLane<cast<double, float>>},
  };
  for (const Row &row : rows)
    if ((row.to & typeSet(modes.type)) != 0 && (row.from & typeSet(modes.sourceType)) != 0)
      return row.handler;
  return nullptr;
}

Scalar conversionFor(const StatementDecoder &decoder, const Modes &modes) {
  if (ptx::isPair(modes.sourceType))
    return pairToPair;
  if (!ptx::isFloat(modes.sourceType))
    return ptx::isFloat(modes.type) ? integerToFloat : integerToInteger;
  if (!ptx::isFloat(modes.type))
    return floatToInteger;
  const bool toWhole =
      decoder.has("rni") || decoder.has("rzi") || decoder.has("rmi") || decoder.has("rpi");
  return toWhole ? floatToWhole : floatToFloat;
}

void decodeConvert(StatementDecoder &decoder) {
  const Modes &modes = decoder.modes();
  const Slot out = decoder.destination(0);
  const bool fromTwo = ptx::isPair(modes.type) && modes.sourceType == Type::F32;
  if (modes.sourceType == Type::B128 || modes.sourceType == Type::F32x2 ||
      (!fromTwo && ptx::isPair(modes.type) != ptx::isPair(modes.sourceType)))
    StatementDecoder::refuse("PTX has no conversion between these types");
  decoder.expectOperands(fromTwo ? 3 : 2);
  if (fromTwo)
    decoder.emit(floatsToPair, out, {decoder.source(1), decoder.source(2)});
  else if (const Handler handler = fastConversion(decoder, modes))
    decoder.emit(handler, out, {decoder.source(1)});
  else
    decoder.emit(conversionFor(decoder, modes), out, {decoder.source(1)});
}

} // namespace

std::span<const InstructionRow> convertInstructions() {
  using namespace types;
  constexpr TypeSet smallFloats = typeSet(Type::Tf32, Type::E4m3x2, Type::E5m2x2, Type::E2m1x2,
                                          Type::E2m3x2, Type::E3m2x2, Type::Ue8m0x2);
  static const InstructionRow rows[] = {
      {"cvt",
       "Rounding IntegerRounding rna ftz sat satfinite relu Types",
       integers | bytes | floats | smallFloats,
       {decodeConvert}},
      {"cvt.rs.f32", "satfinite relu Types", typeSet(Type::F16x2, Type::Bf16x2),
       scalar(3, floatsToPairAtRandom)},
      {"cvt.rs", "satfinite relu e2m1x4 e2m3x4 e3m2x4 e4m3x4 e5m2x4", f32, {refuseFourAtRandom}},
      {"cvt.pack.sat", "Types", u16, scalar(2, packIntegers<16, false>)},
      {"cvt.pack.sat", "Types", s16, scalar(2, packIntegers<16, true>)},
      {"cvt.pack.sat", "Types", typeSet(Type::U8), scalar(3, packIntegers<8, false>)},
      {"cvt.pack.sat", "Types", typeSet(Type::S8), scalar(3, packIntegers<8, true>)},
      {"cvt.pack.sat.u4", "Types", s32, scalar(3, packIntegers<4, false>)},
      {"cvt.pack.sat.s4", "Types", s32, scalar(3, packIntegers<4, true>)},
      {"cvt.pack.sat.u2", "Types", s32, scalar(3, packIntegers<2, false>)},
      {"cvt.pack.sat.s2", "Types", s32, scalar(3, packIntegers<2, true>)},
  };
  return rows;
}

} // namespace irscope::emulator
