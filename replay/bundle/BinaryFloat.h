#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

namespace irscope {

enum class Rounding : uint8_t { NearestEven, NearestAway, TowardZero, Down, Up };

/// A float format narrower than a double. It converts straight from double, since going by way of
/// float would round twice.
struct BinaryFloat {
  unsigned exponentBits;
  unsigned fractionBits;
  /// Without one, the top exponent holds numbers too, and only all ones is NaN.
  bool hasInfinity = true;

  int bias() const { return (1 << (exponentBits - 1)) - 1; }
  uint64_t signBit() const { return uint64_t{1} << (exponentBits + fractionBits); }
  uint64_t nan() const { return signBit() - 1; }
  uint64_t largest() const {
    return (hasInfinity ? nan() >> fractionBits << fractionBits : nan()) - 1;
  }

  /// Ignores the bits above the format's.
  double toDouble(uint64_t bits) const {
    const uint64_t magnitude = bits & nan();
    double value = 0;
    if (magnitude > largest()) {
      value = hasInfinity && magnitude == largest() + 1 ? std::numeric_limits<double>::infinity()
                                                        : std::numeric_limits<double>::quiet_NaN();
    } else {
      const int exponent = std::max<int>(magnitude >> fractionBits, 1);
      const int64_t significand = magnitude - (uint64_t(exponent - 1) << fractionBits);
      const uint64_t scale = 1023 + exponent - bias() - fractionBits;
      value = static_cast<double>(significand) * std::bit_cast<double>(scale << 52);
    }
    return std::bit_cast<double>(std::bit_cast<uint64_t>(value) |
                                 bits >> (exponentBits + fractionBits) << 63);
  }

  /// Every NaN becomes nan(). With `saturates`, the largest number stands for infinity. It is twice
  /// as fast when inlined for a constant format.
  [[gnu::always_inline]] uint64_t fromDouble(double value,
                                             Rounding rounding = Rounding::NearestEven,
                                             bool saturates = false) const {
    if (std::isnan(value))
      return nan();
    const bool negative = std::signbit(value);
    const uint64_t sign = negative ? signBit() : 0;
    const uint64_t infinity = largest() + (saturates ? 0 : 1);
    if (std::isinf(value))
      return sign | infinity;

    const auto bits = std::bit_cast<uint64_t>(std::fabs(value));
    const int biased = std::max<int>(bits >> 52, 1);
    const uint64_t significand = bits - (uint64_t(biased - 1) << 52);
    const int exponent = std::max(biased - 1023, 1 - bias());
    const unsigned shift = std::min<int>(52 - fractionBits + exponent - (biased - 1023), 63);
    const uint64_t half = uint64_t{1} << (shift - 1);
    const uint64_t rounded =
        (significand + increment(rounding, negative, (significand >> shift & 1) != 0, half)) >>
        shift;
    // The leading bit, and a carry out of it, add themselves to the exponent.
    const uint64_t magnitude = (uint64_t(exponent + bias() - 1) << fractionBits) + rounded;
    if (magnitude <= largest())
      return sign | magnitude;
    return sign | (increment(rounding, negative, false, half) != 0 ? infinity : largest());
  }

private:
  /// What to add before the low bits are cut off, of which the highest is `half`.
  static uint64_t increment(Rounding rounding, bool negative, bool isOdd, uint64_t half) {
    switch (rounding) {
    case Rounding::NearestEven:
      return half - 1 + isOdd;
    case Rounding::NearestAway:
      return half;
    case Rounding::Down:
      return negative ? (2 * half) - 1 : 0;
    case Rounding::Up:
      return negative ? 0 : (2 * half) - 1;
    case Rounding::TowardZero:
      break;
    }
    return 0;
  }
};

inline constexpr BinaryFloat halfFormat{5, 10};
inline constexpr BinaryFloat brainFloatFormat{8, 7};

} // namespace irscope
