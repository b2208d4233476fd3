#pragma once

#include "replay/bundle/Array.h"

#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

namespace irscope {

/// From `low` to `high`, both included, as two's complement bits.
struct IntegerRange {
  uint64_t low = 0;
  uint64_t high = 0;
};

struct FloatRange {
  double low = 0;
  double high = 0;
};

/// An array that is yet to be made: its elements are drawn evenly from a range.
struct ArrayRecipe {
  ElementType type = ElementType::F32;
  std::vector<int64_t> shape;
  std::variant<IntegerRange, FloatRange> range;
};

/// Floats from -1 to 1, so that a lost sign shows. Integers from 0 to 7, which are mostly safe as
/// indices and do not overflow in sums.
ArrayRecipe defaultRecipe(ElementType type, std::vector<int64_t> shape);

/// Parses `64x32xf16`, `64xi32=0..9` or `64xf32=0`. Fails with BadInput.
Result<ArrayRecipe> parseRecipe(std::string_view text);

/// Parses `37` or `0..9` as a scalar of this type. Fails with BadInput.
Result<ArrayRecipe> parseScalarRecipe(std::string_view text, ElementType type);

/// Each element depends only on the range, the seed, the stream and its position, on any machine.
/// The caller has checked the size.
Array makeArray(const ArrayRecipe &recipe, uint64_t seed, uint64_t stream);

} // namespace irscope
