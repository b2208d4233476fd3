#include "actions/replay/ReplayWords.h"

#include "replay/driver/Arguments.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace irscope {

Caveats caveatsOf(const Bundle &bundle) {
  Caveats caveats = notesOf(bundle.warnings);
  caveats.insert(caveats.end(), bundle.caveats.begin(), bundle.caveats.end());
  return caveats;
}

std::string_view fidelityOf(const Caveats &caveats) {
  return caveats.empty() ? "exact" : "approximate";
}

std::string architectureOf(const Bundle &bundle) {
  return bundle.architecture > 0 ? fmt::format("sm_{}", bundle.architecture) : "";
}

std::string describeSignature(const Signature &signature) {
  std::vector<std::string> arguments(signature.arguments.size());
  std::ranges::transform(signature.arguments, arguments.begin(), [](const Parameter &parameter) {
    return (parameter.name.empty() ? "" : parameter.name + ": ") + describeParameter(parameter);
  });
  return fmt::format("@{}({})", signature.entry, fmt::join(arguments, ", "));
}

std::string listElements(const Array &array, size_t limit) {
  std::vector<std::string> elements;
  for (size_t i = 0; i < std::min(array.elementCount(), limit); ++i)
    elements.push_back(formatElement(array, i));
  if (array.elementCount() > limit)
    elements.emplace_back("...");
  return fmt::format("[{}]", fmt::join(elements, ", "));
}

std::string describeDevice(const std::string &device, const std::string &description) {
  return fmt::format("{} ({})", device, description);
}

bool isGpu(std::string_view device) {
  return device == "cuda";
}

std::string_view outcomeOf(const Comparison &comparison) {
  return comparison.agreement ? nameOf(*comparison.agreement) : "inconclusive";
}

} // namespace irscope
