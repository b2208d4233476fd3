#pragma once

#include "app/irscope/Console.h"
#include "replay/driver/Comparison.h"

#include <nlohmann/json.hpp>

namespace irscope {

template <typename T> Json orNull(const std::optional<T> &value) {
  return value ? Json(*value) : Json();
}

/// `identical`, `close`, `different` or `inconclusive`.
std::string_view outcomeOf(const Comparison &comparison);

Json comparisonToJson(const Comparison &comparison);

Json caveatsToJson(const Caveats &caveats);

} // namespace irscope
