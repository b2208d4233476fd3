#include "replay/run/emulator/instructions/TensorCore.h"

#include "replay/run/emulator/instructions/FloatFormat.h"

#include <cmath>

namespace irscope::emulator {
namespace {

/// Of a format that has no infinity and no NaN.
float finiteValue(uint32_t bits, int exponentBits, int fractionBits) {
  const int exponent = static_cast<int>(bits >> fractionBits) & ((1 << exponentBits) - 1);
  const uint32_t significand = (bits & ((1 << fractionBits) - 1)) | (exponent != 0) << fractionBits;
  const int bias = (1 << (exponentBits - 1)) - 1;
  const float magnitude =
      std::ldexp(static_cast<float>(significand), std::max(exponent, 1) - bias - fractionBits);
  return (bits >> (exponentBits + fractionBits) & 1) != 0 ? -magnitude : magnitude;
}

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
    return static_cast<float>(unpackFloat(bits, Type::E4m3x2, false));
  case FactorFormat::E5m2:
    return halfToFloat(bits << 8);
  case FactorFormat::E3m2:
    return finiteValue(bits, 3, 2);
  case FactorFormat::E2m3:
    return finiteValue(bits, 2, 3);
  default:
    return finiteValue(bits, 2, 1);
  }
}

float scaleValue(ScaleFormat format, uint8_t bits) {
  if (format == ScaleFormat::Ue4m3)
    return factorValue(FactorFormat::E4m3, bits & 0x7f);
  return bits == 0xff ? NAN : std::ldexp(1.0F, bits - 127);
}

void accumulateProduct(const FloatProduct &product, std::span<float> sums) {
  const unsigned terms = product.a.size() / product.m;
  const unsigned blocks = product.aScales.size() / product.m;
  for (unsigned row = 0; row < product.m; ++row) {
    for (unsigned column = 0; column < product.n; ++column) {
      double sum = sums[row * product.n + column];
      for (unsigned term = 0; term < terms; ++term) {
        const unsigned k = product.columns.empty() ? term : product.columns[row * terms + term];
        const unsigned block = k * blocks / product.k;
        const double scale = blocks == 0 ? 1.0
                                         : double{product.aScales[row * blocks + block]} *
                                               product.bScales[column * blocks + block];
        sum += scale * product.a[row * terms + term] * product.b[k * product.n + column];
      }
      sums[row * product.n + column] = product.accumulator == Type::F16
                                           ? halfToFloat(packFloat(sum, {.type = Type::F16}))
                                           : static_cast<float>(sum);
    }
  }
}

} // namespace irscope::emulator
