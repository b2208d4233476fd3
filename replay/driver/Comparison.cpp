#include "replay/driver/Comparison.h"

#include "replay/bundle/ExportedGlobals.h"

#include <algorithm>

namespace irscope {

CompareOptions Allowances::of(const std::string &output) const {
  for (const std::string &name : {output, std::string()})
    if (const auto found = byOutput.find(name); found != byOutput.end())
      return found->second;
  return {};
}

Comparison compareOutputs(const RunOutputs &expected, const RunOutputs &actual,
                          const std::function<CompareOptions(const std::string &)> &optionsFor) {
  if (expected.arrays.empty() && expected.printed.empty() && actual.printed.empty())
    return {.reason = "the entry has no output to compare"};

  const TextComparison text = comparePrinted(expected.printed, actual.printed,
                                             optionsFor("").tolerance, expected.printsInOrder);
  Comparison comparison{.agreement = text.agreement, .printed = text};
  const auto keepAllowance = [&](const std::string &name) {
    (comparison.allowances.byOutput[name] = optionsFor(name)).initial = nullptr;
  };
  keepAllowance("");
  for (const auto &[name, value] : expected.arrays) {
    const auto other = std::ranges::find(actual.arrays, name, &Output::name);
    // A stage need not show a global, or lay it out as another does.
    if (isGlobalOutput(name) && (other == actual.arrays.end() || other->value.type != value.type ||
                                 other->value.shape != value.shape))
      continue;
    const ArrayComparison arrays =
        other != actual.arrays.end()
            ? compareArrays(value, other->value, optionsFor(name))
            : ArrayComparison{.agreement = Agreement::Different, .description = " is missing"};
    if (arrays.agreement == Agreement::Different && comparison.reason.empty())
      comparison.reason = name + arrays.description;
    comparison.agreement = std::max(*comparison.agreement, arrays.agreement);
    comparison.outputs.push_back({name, arrays});
    keepAllowance(name);
  }
  if (comparison.reason.empty())
    comparison.reason = text.description;
  if (comparison.outputs.empty() && expected.printed.empty() && actual.printed.empty())
    return {.reason = "the two runs have no output in common"};
  return comparison;
}

Comparison compareReplays(const Replay &expected, const Replay &actual,
                          const Allowances &allowances) {
  for (const Replay *replay : {&expected, &actual})
    if (replay->error)
      return {.reason = fmt::format("the {} has the status {}: {}",
                                    replay == &expected ? "original" : "other replay",
                                    statusOf(*replay), replay->error->message)};
  const auto withoutGlobals = [](const Replay &replay) {
    return std::span(replay.outputs.begin(),
                     std::ranges::find_if(replay.outputs, isGlobalOutput, &Output::name));
  };
  if (expected.inputs != actual.inputs ||
      !std::ranges::equal(withoutGlobals(expected), withoutGlobals(actual), {}, &Output::name,
                          &Output::name))
    return {.reason = "the replays do not have the same arguments and results"};
  return compareOutputs({expected.outputs, expected.printed}, {actual.outputs, actual.printed},
                        std::bind_front(&Allowances::of, &allowances));
}

} // namespace irscope
