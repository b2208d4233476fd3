#include "app/irscope-run/Difference.h"

#include "replay/bundle/Compare.h"
#include "replay/bundle/Outputs.h"

#include <algorithm>

namespace irscope {

std::optional<std::string> findDifference(Outcome expected, Outcome actual,
                                          const ArraySpread &spread) {
  if (actual.error && (!expected.error || actual.error->kind != expected.error->kind))
    return actual.error->message;
  if (expected.error && !actual.error)
    return "it should have failed: " + expected.error->message;
  if (actual.launchCount != expected.launchCount)
    return fmt::format("{} launches, not {}", actual.launchCount, expected.launchCount);

  const std::vector<Output> wanted = takeOutputs(expected);
  std::vector<Output> found = takeOutputs(actual);
  spread.excuse(wanted, found);
  if (!std::ranges::equal(wanted, found, {}, &Output::name, &Output::name))
    return "the number of outputs differs";
  for (size_t index = 0; index < wanted.size(); ++index)
    if (const ArrayComparison arrays = compareArrays(wanted[index].value, found[index].value);
        arrays.agreement == Agreement::Different)
      return wanted[index].name + arrays.description;
  if (comparePrinted(expected.printed, actual.printed).agreement == Agreement::Different)
    return "the printed text differs";
  return std::nullopt;
}

} // namespace irscope
