#pragma once

#include "replay/run/emulator/decode/StatementDecoder.h"
#include "replay/run/emulator/instructions/FloatFormat.h"

#include <cmath>
#include <limits>

/// The modifiers that `min`, `max` and `redux` take on floats.
namespace irscope::emulator {

// In Modes::variant.
inline constexpr uint8_t keepsNan = 1, xorsSigns = 2, dropsSigns = 4;

inline uint8_t extremeVariant(const StatementDecoder &decoder) {
  return (decoder.has("NaN") ? keepsNan : 0) | (decoder.has("xorsign") ? xorsSigns : 0) |
         (decoder.has("abs") ? dropsSigns : 0);
}

template <FloatFunction choose> double extreme(const FloatInputs &in, const Modes &modes) {
  if ((modes.variant & keepsNan) != 0 && (std::isnan(in.a) || std::isnan(in.b)))
    return std::numeric_limits<double>::quiet_NaN();
  if ((modes.variant & dropsSigns) == 0)
    return choose(in, modes);
  const double magnitude = choose({std::fabs(in.a), std::fabs(in.b)}, modes);
  const bool negative =
      (modes.variant & xorsSigns) != 0 && std::signbit(in.a) != std::signbit(in.b);
  return negative ? -magnitude : magnitude;
}

} // namespace irscope::emulator
