#include "report/OperationCounts.h"

#include <algorithm>

namespace irscope {

std::vector<OperationCount> countOperations(const Census &before, const Census &after) {
  std::vector<OperationCount> counts;
  for (const auto &[name, count] : after.operations) {
    const auto earlier = before.operations.find(name);
    counts.push_back(
        {name, count, count - (earlier == before.operations.end() ? 0 : earlier->second)});
  }
  for (const auto &[name, count] : before.operations)
    if (!after.operations.contains(name))
      counts.push_back({name, 0, -count});
  std::ranges::sort(counts, {}, [](const OperationCount &one) {
    return std::pair(-one.count, std::string_view(one.name));
  });
  return counts;
}

} // namespace irscope
