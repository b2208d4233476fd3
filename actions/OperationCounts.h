#pragma once

#include "core/query/history/Census.h"

namespace irscope {

struct OperationCount {
  std::string name;
  int count = 0;
  int change = 0;
};

/// Every operation that either census has, the commonest first.
std::vector<OperationCount> countOperations(const Census &before, const Census &after);

} // namespace irscope
