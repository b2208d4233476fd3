#pragma once

#include "replay/bundle/Array.h"

#include <cstdint>
#include <map>
#include <string_view>
#include <variant>
#include <vector>

namespace irscope {

/// From `low` to `high`, both included, as two's complement bits.
struct IntegerRange {
  uint64_t low = 0;
  uint64_t high = 0;

  bool operator==(const IntegerRange &) const = default;
};

struct FloatRange {
  double low = 0;
  double high = 0;

  bool operator==(const FloatRange &) const = default;
};

/// The bits of the elements in their order, repeated until the array is full. Never empty.
using ElementList = std::vector<uint64_t>;

/// An array that is yet to be made: its elements are drawn evenly from a range, or listed.
struct ArrayRecipe {
  ElementType type = ElementType::F32;
  std::vector<int64_t> shape;
  std::variant<IntegerRange, FloatRange, ElementList> values;
  /// The bits of single elements, by row-major position. Those past the end count for nothing.
  std::map<size_t, uint64_t> exceptions;

  /// Whether the seed has a say.
  bool isRandom() const;
  bool operator==(const ArrayRecipe &) const = default;
};

/// Floats from -1 to 1, so that a lost sign shows. Integers from 0 to 7, which are mostly safe as
/// indices and do not overflow in sums.
ArrayRecipe defaultRecipe(ElementType type, std::vector<int64_t> shape);

/// Parses `64x32xf16`, `64xi32=0..9`, `64xf32=0`, `3xi8=1,2,3` or `64xf32=0..1,5:nan`. Fails with
/// BadInput.
Result<ArrayRecipe> parseRecipe(std::string_view text);
/// The reverse.
std::string formatRecipe(const ArrayRecipe &recipe);
/// What follows the `=` there, which for a scalar is enough.
std::string formatValues(const ArrayRecipe &recipe);

/// The bits of an element that is spelled so. Fails with BadInput.
Result<uint64_t> parseElement(std::string_view text, ElementType type);

/// Parses `37` or `0..9` as a scalar of this type. Fails with BadInput.
Result<ArrayRecipe> parseScalarRecipe(std::string_view text, ElementType type);

/// Each element depends only on the values, the seed, the stream and its position, on any machine.
/// The caller has checked the size.
Array makeArray(const ArrayRecipe &recipe, uint64_t seed, uint64_t stream);

} // namespace irscope
