// The values of the factors and scales that TensorCore.h declares.

#include "replay/run/emulator/instructions/FloatFormat.h"
#include "replay/run/emulator/instructions/TensorCore.h"

#include <cmath>

namespace irscope::emulator {
namespace {

/// By the low byte of an element.
using Values = std::array<float, 256>;

/// Of a format whose top exponent holds numbers too.
constexpr Values finiteValues(int exponentBits, int fractionBits) {
  Values values{};
  const int bias = (1 << (exponentBits - 1)) - 1;
  for (int bits = 0; bits < std::ssize(values); ++bits) {
    const int exponent = bits >> fractionBits & ((1 << exponentBits) - 1);
    const int significand = (bits & ((1 << fractionBits) - 1)) | (exponent != 0) << fractionBits;
    const float magnitude = static_cast<float>(significand << std::max(exponent, 1)) /
                            static_cast<float>(1 << (bias + fractionBits));
    values[bits] = (bits >> (exponentBits + fractionBits) & 1) != 0 ? -magnitude : magnitude;
  }
  return values;
}

constexpr Values e4m3Values = [] {
  Values values = finiteValues(4, 3);
  values[0x7f] = values[0xff] = std::numeric_limits<float>::quiet_NaN();
  return values;
}();
constexpr Values e3m2Values = finiteValues(3, 2);
constexpr Values e2m3Values = finiteValues(2, 3);
constexpr Values e2m1Values = finiteValues(2, 1);

} // namespace

float factorValue(FactorFormat format, uint32_t bits) {
  switch (format) {
  case FactorFormat::F16:
    return halfToFloat(bits);
  case FactorFormat::Bf16:
    return std::bit_cast<float>(bits << 16);
  case FactorFormat::Tf32:
    return std::bit_cast<float>(bits & 0xffffe000);
  case FactorFormat::E4m3:
    return e4m3Values[bits & 0xff];
  case FactorFormat::E5m2:
    return halfToFloat(bits << 8);
  case FactorFormat::E3m2:
    return e3m2Values[bits & 0xff];
  case FactorFormat::E2m3:
    return e2m3Values[bits & 0xff];
  default:
    return e2m1Values[bits & 0xff];
  }
}

float scaleValue(ScaleFormat format, uint8_t bits) {
  if (format == ScaleFormat::Ue4m3)
    return e4m3Values[bits & 0x7f];
  return bits == 0xff ? NAN : std::ldexp(1.0F, bits - 127);
}

} // namespace irscope::emulator
