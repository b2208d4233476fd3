#pragma once

#include "core/support/Result.h"

#include <algorithm>
#include <functional>

namespace irscope {

/// The first of `count` stages that `works`; `count` for none. Each question costs a process, and a
/// model starts with a long row of stages that cannot be read. So past the first few it takes all
/// that work to follow all that do not.
inline Result<size_t> findFirstThatWorks(size_t count,
                                         const std::function<Result<bool>(size_t)> &works) {
  constexpr size_t inTurn = 12;
  size_t low = 0;
  size_t high = 0;
  while (high < count && !TRY(works(high))) {
    low = high + 1;
    high = low < inTurn || low == count ? low : std::min(low + (low / 2), count - 1);
  }
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (TRY(works(middle)))
      high = middle;
    else
      low = middle + 1;
  }
  return high;
}

} // namespace irscope
