#include "actions/json/ComparisonJson.h"

#include "actions/replay/ReplayWords.h"

namespace irscope {

Json comparisonToJson(const Comparison &comparison) {
  Json outputs = Json::array();
  for (const auto &[name, arrays] : comparison.outputs)
    outputs.push_back({{"name", name},
                       {"outcome", nameOf(arrays.agreement)},
                       {"elements", arrays.elementCount},
                       {"differing", arrays.differingCount},
                       {"first", arrays.differingCount > 0 ? Json(arrays.firstPosition) : Json()},
                       {"largestError", arrays.largestError},
                       {"largestRelativeError", orNull(arrays.largestRelativeError)},
                       {"largestUlps", orNull(arrays.largestUlps)},
                       {"nan", arrays.nanCount},
                       {"infinite", arrays.infiniteCount},
                       {"unwritten", arrays.unwrittenCount}});
  return {{"outcome", outcomeOf(comparison)},
          {"reason", stringOrNull(comparison.reason)},
          {"outputs", outputs}};
}

} // namespace irscope
