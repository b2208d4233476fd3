#include "core/support/Parallel.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <vector>

namespace irscope {

Result<void> inParallel(size_t count, const std::function<Result<void>(size_t)> &work,
                        size_t width) {
  std::atomic<size_t> next = 0;
  const auto takeTurns = [&]() -> Result<void> {
    for (size_t number = next++; number < count; number = next++)
      if (Result<void> result = work(number); !result) {
        next = count;
        return result;
      }
    return {};
  };
  std::vector<std::future<Result<void>>> others;
  while (others.size() + 1 < std::min(count, width))
    others.push_back(std::async(std::launch::async, takeTurns));
  TRY(takeTurns());
  for (std::future<Result<void>> &other : others)
    TRY(other.get());
  return {};
}

} // namespace irscope
