#include "replay/run/emulator/instructions/FloatFormat.h"

#include "replay/run/emulator/instructions/Lanewise.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace irscope::emulator {
namespace {

struct Format {
  unsigned exponentBits;
  unsigned fractionBits;
  /// Without one, the top exponent holds numbers too, and only all ones is NaN.
  bool hasInfinity = true;

  int bias() const { return (1 << (exponentBits - 1)) - 1; }
  uint64_t signBit() const { return uint64_t{1} << (exponentBits + fractionBits); }
  uint64_t nan() const { return signBit() - 1; }
  uint64_t largest() const { return (hasInfinity ? nan() & ~lowBits(fractionBits) : nan()) - 1; }
};

Format formatOf(Type type) {
  switch (type) {
  case Type::F16:
  case Type::F16x2:
    return {5, 10};
  case Type::Bf16:
  case Type::Bf16x2:
    return {8, 7};
  case Type::Tf32:
    return {8, 10};
  case Type::E4m3x2:
    return {4, 3, false};
  case Type::E5m2x2:
    return {5, 2};
  case Type::F64:
    return {11, 52};
  default:
    return {8, 23};
  }
}

/// A tf32 value lies in the high bits of an f32.
constexpr unsigned tf32Padding = 13;

double widen(uint64_t bits, Format format) {
  const uint64_t magnitude = bits & format.nan();
  double value = 0;
  if (magnitude > format.largest()) {
    value = format.hasInfinity && magnitude == format.largest() + 1
                ? std::numeric_limits<double>::infinity()
                : std::numeric_limits<double>::quiet_NaN();
  } else {
    const int exponent = std::max<int>(magnitude >> format.fractionBits, 1);
    const int64_t significand = magnitude - (uint64_t(exponent - 1) << format.fractionBits);
    const uint64_t scale = 1023 + exponent - format.bias() - format.fractionBits;
    value = static_cast<double>(significand) * std::bit_cast<double>(scale << 52);
  }
  return (bits & format.signBit()) != 0 ? -value : value;
}

bool roundsAway(Rounding rounding, bool negative, uint64_t kept, uint64_t lost, uint64_t half) {
  switch (rounding) {
  case Rounding::NearestEven:
    return lost > half || (lost == half && (kept & 1) != 0);
  case Rounding::NearestAway:
    return lost >= half;
  case Rounding::Down:
    return lost != 0 && negative;
  case Rounding::Up:
    return lost != 0 && !negative;
  case Rounding::TowardZero:
    break;
  }
  return false;
}

uint64_t narrow(double value, Format format, const Modes &modes) {
  if (std::isnan(value))
    return format.nan();
  const bool negative = std::signbit(value);
  const uint64_t sign = negative ? format.signBit() : 0;
  const uint64_t infinity = format.largest() + (modes.saturateFinite ? 0 : 1);
  if (std::isinf(value))
    return sign | infinity;

  const uint64_t bits = std::bit_cast<uint64_t>(std::fabs(value));
  const int biased = std::max<int>(bits >> 52, 1);
  const uint64_t significand = bits - (uint64_t(biased - 1) << 52);
  const int exponent = std::max(biased - 1023, 1 - format.bias());
  const unsigned shift = std::min<int>(52 - format.fractionBits + exponent - (biased - 1023), 63);
  const uint64_t kept = significand >> shift;
  // The leading bit of `kept`, and a carry out of it, add themselves to the exponent.
  const uint64_t magnitude = (uint64_t(exponent + format.bias() - 1) << format.fractionBits) +
                             kept +
                             roundsAway(modes.rounding, negative, kept,
                                        significand & lowBits(shift), uint64_t{1} << (shift - 1));
  if (magnitude <= format.largest())
    return sign | magnitude;
  return sign | (roundsAway(modes.rounding, negative, 0, 2, 1) ? infinity : format.largest());
}

uint64_t flushed(uint64_t bits, Type type) {
  return isSubnormal(bits, type) ? bits & formatOf(type).signBit() : bits;
}

} // namespace

bool isSubnormal(uint64_t bits, Type type) {
  const Format format = formatOf(type);
  const uint64_t magnitude = bits & format.nan();
  return magnitude != 0 && magnitude >> format.fractionBits == 0;
}

double unpackFloat(uint64_t bits, Type type, bool flushSubnormals) {
  if (flushSubnormals)
    bits = flushed(bits, type);
  if (type == Type::F64)
    return fromBits<double>(bits);
  if (type == Type::F32 || type == Type::Tf32)
    return fromBits<float>(bits);
  if (type == Type::F16 || type == Type::F16x2)
    return halfToFloat(bits);
  return widen(bits, formatOf(type));
}

uint64_t packFloat(double value, const Modes &modes) {
  if (modes.saturate)
    value = value > 0 ? std::min(value, 1.0) : 0;
  if (modes.relu && value <= 0)
    value = 0;
  const bool plainSingle =
      modes.type == Type::F32 && modes.rounding == Rounding::NearestEven && !modes.saturateFinite;
  uint64_t bits = plainSingle               ? toBits(static_cast<float>(value))
                  : modes.type == Type::F64 ? toBits(value)
                                            : narrow(value, formatOf(modes.type), modes);
  if (modes.flushSubnormals)
    bits = flushed(bits, modes.type);
  return modes.type == Type::Tf32 ? bits << tf32Padding : bits;
}

uint64_t applyToFloats(FloatFunction function, const Inputs &in, const Modes &modes) {
  const auto element = [&](unsigned shift) {
    const auto unpack = [&](uint64_t bits) {
      return unpackFloat(bits >> shift, modes.type, modes.flushSubnormals);
    };
    return packFloat(function({unpack(in.a), unpack(in.b), unpack(in.c)}, modes), modes) << shift;
  };
  return ptx::isPair(modes.type) ? element(0) | element(elementBits(modes.type)) : element(0);
}

double floatSum(const FloatInputs &in, const Modes & /*modes*/) {
  return in.a + in.b;
}

double floatMinimum(const FloatInputs &in, const Modes & /*modes*/) {
  return std::isnan(in.a) || in.b < in.a || (in.b == in.a && std::signbit(in.b)) ? in.b : in.a;
}

double floatMaximum(const FloatInputs &in, const Modes & /*modes*/) {
  return std::isnan(in.a) || in.b > in.a || (in.b == in.a && !std::signbit(in.b)) ? in.b : in.a;
}

} // namespace irscope::emulator
