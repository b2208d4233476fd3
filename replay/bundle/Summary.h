#pragma once

#include "replay/bundle/Array.h"

#include <optional>
#include <string>

namespace irscope {

struct ArrayStatistics {
  /// The positions of the least and the greatest finite element; none where there is none.
  std::optional<size_t> least;
  std::optional<size_t> greatest;
  /// Of the finite elements.
  double mean = 0;
  /// Without the unwritten ones.
  size_t nanCount = 0;
  size_t infiniteCount = 0;
  /// Elements that hold the pattern of fresh memory. An integer may also have been set to it.
  size_t unwrittenCount = 0;
};

/// Whether the element holds the pattern of fresh memory.
bool isUnwritten(const Array &array, size_t position);

ArrayStatistics measure(const Array &array);

/// An integer in full, or a float to as many digits as its type has.
std::string formatElement(const Array &array, size_t position);

/// One line on an array: its shape, range and mean, and how many elements are NaN or unwritten.
std::string summarize(const Array &array);

} // namespace irscope
