#pragma once

#include "replay/bundle/Array.h"

#include <optional>
#include <string>
#include <string_view>

namespace irscope {

/// From best to worst.
enum class Agreement : uint8_t {
  Identical, ///< Bit for bit.
  Close,     ///< Floats differ by no more than rounding, or printed lines by their order.
  Different,
};

/// `identical`, `close` or `different`.
std::string_view nameOf(Agreement agreement);

/// How far a float may be from the expected `x`: by `absolute + relative * |x|`, or by `ulps` steps
/// of its type. With none of them set, the allowance suits the type and the array.
struct Tolerance {
  std::optional<double> absolute;
  std::optional<double> relative;
  std::optional<uint64_t> ulps;
};

struct ArrayComparison {
  Agreement agreement = Agreement::Identical;
  /// The elements that differ by more than rounding, and the row-major position of the first.
  size_t differingCount = 0;
  size_t firstPosition = 0;
  /// Among the elements that are finite on both sides.
  double largestError = 0;
  /// Where Different: `[2, 0] is 5, not 4`, or how the shapes differ. It follows the array's name.
  std::string description;
};

/// Integers must be equal. A float may be off by a share of its own size plus the mean size in
/// `expected`, since a sum that cancels keeps the error of its terms; the share suits its type. All
/// NaNs are close to each other.
ArrayComparison compareArrays(const Array &expected, const Array &actual);

/// The threads of a GPU print in any order.
Agreement comparePrinted(const std::string &expected, const std::string &actual);

} // namespace irscope
