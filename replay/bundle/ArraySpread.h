#pragma once

#include "replay/bundle/Outputs.h"

#include <map>
#include <span>

namespace irscope {

/// How far each element of a run's arrays moves under changes as small as rounding.
class ArraySpread {
public:
  /// `moved` comes from a run with such changes, and `plain` from the one without.
  void add(std::span<const Output> plain, std::span<const Output> moved);
  bool isEmpty() const { return byOutput_.empty(); }

  /// Gives `actual` the value of `expected` wherever the two are no further apart than the spread
  /// explains.
  void excuse(std::span<const Output> expected, std::span<Output> actual) const;

private:
  /// Infinite for an element that becomes NaN or infinite, or stops being so.
  std::map<std::string, std::vector<double>> byOutput_;
};

} // namespace irscope
