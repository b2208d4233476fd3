#include "actions/history/StatsAction.h"

#include <algorithm>

namespace irscope {

std::vector<OperationCount> countOperations(const OpCounts &before, const OpCounts &after) {
  std::map<std::string, int> expected = before.operations;
  for (const auto &[name, count] : after.firstShown)
    expected[name] += count;
  std::vector<OperationCount> counts;
  counts.reserve(after.operations.size());
  for (const auto &[name, count] : after.operations)
    counts.push_back({name, count, count - expected[name]});
  for (const auto &[name, count] : expected)
    if (count != 0 && !after.operations.contains(name))
      counts.push_back({name, 0, -count});
  std::ranges::sort(counts, {}, [](const OperationCount &one) {
    return std::pair(-one.count, std::string_view(one.name));
  });
  return counts;
}

} // namespace irscope
