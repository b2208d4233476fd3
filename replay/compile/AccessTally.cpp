#include "replay/compile/AccessTally.h"

#include <algorithm>
#include <tuple>

namespace irscope {

ElementType AccessTally::best() const {
  const auto best = std::ranges::max_element(counts_, {}, [](const auto &entry) {
    const auto [evidence, type] = entry.first;
    return std::tuple(evidence, entry.second, sizeInBytes(type));
  });
  return best == counts_.end() ? ElementType::I32 : best->first.second;
}

ElementType integerOfWidth(uint64_t bits) {
  for (const ElementType type : {ElementType::I64, ElementType::I32, ElementType::I16})
    if ((bits + 7) / 8 % sizeInBytes(type) == 0)
      return type;
  return ElementType::I8;
}

} // namespace irscope
