#pragma once

#include "replay/bundle/Array.h"

#include <memory>

namespace irscope::ui {

/// How an output stands against the same output of another replay.
struct ArrayDifference {
  Array expected;
  /// By position: whether it differs by more than rounding.
  std::vector<bool> differs;
};

/// Two dimensions of an array: its last two, or a vector wrapped into rows.
struct ArrayPlane {
  /// Null for none.
  std::shared_ptr<const Array> array;
  /// Null where the array is compared with nothing of its shape.
  std::shared_ptr<const ArrayDifference> difference;
  /// The position of its first element.
  size_t offset = 0;
  size_t rows = 0;
  size_t columns = 0;

  /// `slice` counts the planes of the array in row-major order.
  static ArrayPlane of(std::shared_ptr<const Array> array,
                       std::shared_ptr<const ArrayDifference> difference, size_t slice);

  /// None past the end of a vector.
  std::optional<size_t> positionOf(size_t row, size_t column) const;
  bool differsAt(size_t position) const { return difference && difference->differs[position]; }
  /// `[2, 0] = 5`, and what was expected where that differs.
  std::string describe(size_t position) const;
};

} // namespace irscope::ui
