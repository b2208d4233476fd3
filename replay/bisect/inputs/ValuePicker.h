#pragma once

#include "replay/bisect/inputs/IrConstants.h"
#include "replay/bundle/ArrayRecipe.h"

#include <random>

namespace irscope::bisection {

/// The kinds of value on which compilers go wrong.
enum class ValueKind : uint8_t {
  Small,    ///< 0, 1, -1 and their like; both zeros.
  Constant, ///< A number in the IR, or its neighbour.
  Boundary, ///< A size around a tile's or a vector's width; NaN or an infinity.
  Limit,    ///< The least and the greatest of the type, and of narrower integer types.
  Power,    ///< A power of two, or its neighbour.
  Any,
};

inline constexpr size_t valueKindCount = 6;

/// Draws values, the same ones on every machine.
class ValuePicker {
public:
  ValuePicker(IrConstants constants, uint64_t seed)
      : constants_(std::move(constants)), random_(seed) {}

  uint64_t below(uint64_t count) { return random_() % count; }
  bool oneIn(uint64_t count) { return below(count) == 0; }
  template <typename Items> auto among(const Items &items) { return items[below(items.size())]; }

  /// The bits of one element.
  uint64_t element(ElementType type, ValueKind kind);
  /// For a dimension or a count; 0 too.
  int64_t size();
  /// New values for an array, most or some of which are of that kind.
  ArrayRecipe elements(const ArrayRecipe &array, ValueKind kind);

private:
  uint64_t integer(ElementType type, ValueKind kind);
  uint64_t real(ElementType type, ValueKind kind);
  ArrayRecipe inRange(const ArrayRecipe &array, ValueKind kind);
  template <typename Number> Number constant(const ConstantPool<Number> &pool);
  int64_t offset();

  IrConstants constants_;
  std::mt19937_64 random_;
};

} // namespace irscope::bisection
