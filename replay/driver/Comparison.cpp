#include "replay/driver/Comparison.h"

#include <algorithm>

namespace irscope {

Comparison compareReplays(const Replay &expected, const Replay &actual) {
  for (const Replay *replay : {&expected, &actual})
    if (replay->error)
      return {.reason = fmt::format("the {} has the status {}: {}",
                                    replay == &expected ? "original" : "other replay",
                                    statusOf(*replay), replay->error->message)};
  if (expected.inputs != actual.inputs ||
      !std::ranges::equal(expected.outputs, actual.outputs, {}, &Output::name, &Output::name))
    return {.reason = "the replays do not have the same arguments and results"};
  if (expected.outputs.empty() && expected.printed.empty() && actual.printed.empty())
    return {.reason = "the entry has no output to compare"};

  Comparison comparison{.printed = comparePrinted(expected.printed, actual.printed)};
  Agreement worst = comparison.printed;
  for (size_t i = 0; i < expected.outputs.size(); ++i) {
    const std::string &name = expected.outputs[i].name;
    const ArrayComparison arrays =
        compareArrays(expected.outputs[i].value, actual.outputs[i].value);
    if (arrays.agreement == Agreement::Different && comparison.reason.empty())
      comparison.reason = name + arrays.description;
    worst = std::max(worst, arrays.agreement);
    comparison.outputs.push_back({name, arrays});
  }
  if (comparison.printed == Agreement::Different && comparison.reason.empty())
    comparison.reason = "the printed text differs";
  comparison.agreement = worst;
  return comparison;
}

} // namespace irscope
