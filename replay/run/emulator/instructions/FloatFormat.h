#pragma once

#include "replay/run/emulator/machine/Program.h"

/// Every float format fits in a double. So instructions compute in doubles and round once more,
/// which for +, -, *, / and square roots gives the same as rounding the exact result.
namespace irscope::emulator {

/// Both read the low element where `type` is a pair.
double unpackFloat(uint64_t bits, Type type, bool flushSubnormals);
bool isSubnormal(uint64_t bits, Type type);

// These two do what `halfFormat` does. They have no branch, so that loops over lanes vectorize:
// with them, an f16 sum takes a quarter of the time.

/// The f16 in the low bits.
inline float halfToFloat(uint64_t bits) {
  const uint32_t magnitude = bits & 0x7fff;
  // The exponent moves to an f32's bias. A subnormal is its integer times 2^-24.
  const uint32_t normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 0x70000000 : 0x38000000);
  const auto small =
      std::bit_cast<uint32_t>(static_cast<float>(static_cast<int32_t>(magnitude)) * 0x1p-24F);
  const uint32_t sign = (bits & 0x8000) << 16;
  return std::bit_cast<float>((magnitude < 0x400 ? small : normal) | sign);
}

/// Rounds to the nearest f16. It needs the host's default rounding.
inline uint16_t floatToHalf(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t magnitude = bits & 0x7fffffff;
  // A carry out of the fraction raises the exponent. Adding 0.5 leaves units of 2^-24.
  const uint32_t normal = (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
  const uint32_t small = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) & 0x7ff;
  const uint32_t rounded = magnitude < 0x38800000 ? small : normal < 0x7c00 ? normal : 0x7c00;
  return magnitude > 0x7f800000 ? 0x7fff : rounded | (bits >> 16 & 0x8000);
}

/// Rounds to one element of `modes.type`, and applies `.ftz`, `.sat`, `.satfinite` and `.relu`.
uint64_t packFloat(double value, const Modes &modes);

constexpr unsigned elementBits(Type type) {
  return ptx::bitsOf(type) / (ptx::isPair(type) ? 2 : 1);
}

struct FloatInputs {
  double a = 0, b = 0, c = 0;
};

using FloatFunction = double (*)(const FloatInputs &, const Modes &);

/// Unpacks, computes and packs, for each element of `modes.type`.
uint64_t applyToFloats(FloatFunction function, const Inputs &in, const Modes &modes);

template <FloatFunction function> uint64_t onFloats(const Inputs &in, const Modes &modes) {
  return applyToFloats(function, in, modes);
}

/// What atomics and warp reductions share with the arithmetic instructions.
double floatSum(const FloatInputs &in, const Modes &modes);
double floatMinimum(const FloatInputs &in, const Modes &modes);
double floatMaximum(const FloatInputs &in, const Modes &modes);

} // namespace irscope::emulator
