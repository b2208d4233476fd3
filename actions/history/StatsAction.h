#pragma once

#include "core/query/history/OpCounts.h"

namespace irscope {

struct OperationCount {
  std::string name;
  int count = 0;
  int change = 0;
};

/// Every operation that either side has, the commonest first.
std::vector<OperationCount> countOperations(const OpCounts &before, const OpCounts &after);

} // namespace irscope
