#include "replay/run/emulator/instructions/FloatFormat.h"

#include "replay/run/emulator/instructions/Lanewise.h"

#include <algorithm>
#include <cmath>

namespace irscope::emulator {
namespace {

BinaryFloat formatOf(Type type) {
  switch (type) {
  case Type::F16:
  case Type::F16x2:
    return halfFormat;
  case Type::Bf16:
  case Type::Bf16x2:
    return brainFloatFormat;
  case Type::Tf32:
    return {8, 10};
  case Type::E4m3x2:
    return {4, 3, false};
  case Type::E5m2x2:
    return {5, 2};
  case Type::E2m1x2:
    return {2, 1, false};
  case Type::E2m3x2:
    return {2, 3, false};
  case Type::E3m2x2:
    return {3, 2, false};
  case Type::F64:
    return {11, 52};
  default:
    return {8, 23};
  }
}

/// In these, what BinaryFloat takes for NaN is the largest number.
bool lacksNan(Type type) {
  return type == Type::E2m1x2 || type == Type::E2m3x2 || type == Type::E3m2x2;
}

double unpackWithoutNan(uint64_t bits, const BinaryFloat &format) {
  if ((bits & format.nan()) != format.nan())
    return format.toDouble(bits);
  const double largest =
      std::ldexp(2 - std::ldexp(1, -static_cast<int>(format.fractionBits)), format.bias() + 1);
  return (bits & format.signBit()) != 0 ? -largest : largest;
}

// A ue8m0 is a power of two, from 2^-127 to 2^127, with no sign and no zero.
constexpr int scaleBias = 127;
constexpr int scaleNan = 0xff;

double unpackScale(uint8_t bits) {
  return bits == scaleNan ? NAN : std::ldexp(1, bits - scaleBias);
}

uint64_t packScale(double value, const Modes &modes) {
  if (std::isnan(value))
    return scaleNan;
  const double magnitude = std::clamp(std::fabs(value), 0x1p-127, 0x1p128);
  const int exponent = std::ilogb(magnitude);
  const bool up = modes.rounding == Rounding::Up && magnitude > std::ldexp(1, exponent);
  return std::min(exponent + up + scaleBias, scaleNan - modes.saturateFinite);
}

/// A tf32 value lies in the high bits of an f32.
constexpr unsigned tf32Padding = 13;

uint64_t flushed(uint64_t bits, Type type) {
  return isSubnormal(bits, type) ? bits & formatOf(type).signBit() : bits;
}

} // namespace

bool isSubnormal(uint64_t bits, Type type) {
  const BinaryFloat format = formatOf(type);
  const uint64_t magnitude = bits & format.nan();
  return magnitude != 0 && magnitude >> format.fractionBits == 0;
}

double unpackFloat(uint64_t bits, Type type, bool flushSubnormals) {
  if (flushSubnormals)
    bits = flushed(bits, type);
  if (type == Type::F64)
    return fromBits<double>(bits);
  if (type == Type::F32 || type == Type::F32x2 || type == Type::Tf32)
    return fromBits<float>(bits);
  if (type == Type::F16 || type == Type::F16x2)
    return halfToFloat(bits);
  if (type == Type::Ue8m0x2)
    return unpackScale(bits);
  return lacksNan(type) ? unpackWithoutNan(bits, formatOf(type)) : formatOf(type).toDouble(bits);
}

uint64_t packFloat(double value, const Modes &modes) {
  if (modes.saturate)
    value = value > 0 ? std::min(value, 1.0) : 0;
  if (modes.relu && value <= 0)
    value = 0;
  if (modes.type == Type::Ue8m0x2)
    return packScale(value, modes);
  // Overflow and NaN both give all ones, as `.satfinite` wants.
  if (lacksNan(modes.type))
    return formatOf(modes.type).fromDouble(value);
  const bool plainSingle =
      modes.type == Type::F32 && modes.rounding == Rounding::NearestEven && !modes.saturateFinite;
  uint64_t bits =
      plainSingle ? toBits(static_cast<float>(value))
      : modes.type == Type::F64
          ? toBits(value)
          : formatOf(modes.type).fromDouble(value, modes.rounding, modes.saturateFinite);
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
