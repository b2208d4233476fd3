#pragma once

#include <cstddef>
#include <vector>

namespace irscope::test {

/// The product of two row-major matrices, the first with `depth` columns.
inline std::vector<double> productOf(const std::vector<double> &left,
                                     const std::vector<double> &right, size_t depth) {
  const size_t columns = right.size() / depth;
  std::vector<double> product(left.size() / depth * columns);
  for (size_t i = 0; i < product.size(); ++i) {
    for (size_t k = 0; k < depth; ++k)
      product[i] += left[(i / columns * depth) + k] * right[(k * columns) + (i % columns)];
  }
  return product;
}

} // namespace irscope::test
