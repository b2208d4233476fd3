#include "ui/replay/ArrayPlane.h"

#include "replay/bundle/Compare.h"
#include "replay/bundle/Summary.h"

#include <bit>
#include <cmath>

namespace irscope::ui {

ArrayPlane ArrayPlane::of(std::shared_ptr<const Array> array,
                          std::shared_ptr<const ArrayDifference> difference, size_t slice) {
  constexpr size_t fewestVectorColumns = 4;
  const std::vector<int64_t> &shape = array->shape;
  const size_t count = array->elementCount();
  ArrayPlane plane{std::move(array), std::move(difference)};
  if (count == 0)
    return plane;
  if (shape.size() >= 2) {
    plane.rows = shape[shape.size() - 2];
    plane.columns = shape.back();
  } else {
    const size_t square = std::bit_ceil(static_cast<size_t>(std::sqrt(count)));
    plane.columns = std::min(count, std::max(square, fewestVectorColumns));
    plane.rows = (count + plane.columns - 1) / plane.columns;
  }
  plane.offset = slice * plane.rows * plane.columns;
  return plane;
}

std::optional<size_t> ArrayPlane::positionOf(size_t row, size_t column) const {
  const size_t position = offset + row * columns + column;
  if (row >= rows || column >= columns || position >= array->elementCount())
    return std::nullopt;
  return position;
}

std::string ArrayPlane::describe(size_t position) const {
  std::string text = formatElement(*array, position);
  if (!array->shape.empty())
    text = formatIndices(array->shape, position) + " = " + text;
  return differsAt(position) ? text + ", not " + formatElement(difference->expected, position)
                             : text;
}

} // namespace irscope::ui
