#pragma once

#include "replay/run/emulator/decode/StatementDecoder.h"

/// A comparison is the set of relations for which it holds. It travels in Modes::variant.
namespace irscope::emulator {

inline constexpr uint8_t less = 1, equal = 2, greater = 4, unordered = 8;

template <typename T> uint8_t relation(T a, T b) {
  return a < b ? less : a == b ? equal : a > b ? greater : unordered;
}

/// The one that the statement must name.
uint8_t comparisonOf(const StatementDecoder &decoder);

} // namespace irscope::emulator
