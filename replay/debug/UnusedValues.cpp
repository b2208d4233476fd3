#include "replay/debug/UnusedValues.h"

#include <algorithm>

namespace irscope {

UnusedValues::UnusedValues(const StageCode &code, uint32_t firstLine, uint32_t endLine)
    : code_(code) {
  for (uint32_t line = firstLine; line < endLine; ++line)
    if (code.isOperation(line) && !code.nameOn(line).empty() && code.usersOf(line).empty()) {
      for (const std::string_view type : code.lastTypesOn(line))
        firstLines_.try_emplace(type, line);
      ++count_;
    }
}

bool UnusedValues::couldServe(uint32_t line) const {
  return std::ranges::any_of(firstLines_, [&](const auto &value) {
    return value.second < line && hasSpareOperand(line, value.first);
  });
}

bool UnusedValues::hasSpareOperand(uint32_t line, std::string_view type) const {
  const std::vector<StageCode::Use> uses = code_.usesOn(line);
  return std::ranges::any_of(uses, [&](const StageCode::Use &use) {
    // An argument's type is not the last on its line, but its user mostly repeats it.
    const bool isArgument = !code_.isOperation(use.definition) || code_.opensRegion(use.definition);
    return (std::ranges::count(code_.lastTypesOn(use.definition), type) != 0 ||
            (isArgument &&
             code_.lines().textAt(line).find(fmt::format(": {}", type)) != std::string::npos)) &&
           (code_.usersOf(use.definition).size() > 1 ||
            std::ranges::count(uses, use.name, &StageCode::Use::name) > 1);
  });
}

} // namespace irscope
