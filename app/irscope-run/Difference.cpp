#include "app/irscope-run/Difference.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace irscope {
namespace {

/// A GPU fuses and approximates operations that the emulator rounds one by one.
double toleranceOf(ElementType type) {
  switch (type) {
  case ElementType::BF16:
    return 2e-2;
  case ElementType::F16:
    return 2e-3;
  case ElementType::F32:
    return 1e-5;
  default:
    return 1e-12;
  }
}

double meanMagnitude(const Array &array) {
  double mean = 0;
  for (size_t position = 0; position < array.elementCount(); ++position)
    if (const double value = array.at(position); std::isfinite(value))
      mean += std::abs(value) / array.elementCount();
  return mean;
}

std::optional<std::string> compare(std::string_view name, const Array &expected,
                                   const Array &actual) {
  if (actual.type != expected.type || actual.shape != expected.shape)
    return fmt::format("{} is a {}, not a {}", name, formatShape(actual.shape, actual.type),
                       formatShape(expected.shape, expected.type));
  // A sum that cancels to nearly zero keeps the error of its terms.
  const double scale = meanMagnitude(expected);
  for (size_t position = 0; position < expected.elementCount(); ++position) {
    if (actual.bitsAt(position) == expected.bitsAt(position))
      continue;
    const double wanted = expected.at(position);
    const double found = actual.at(position);
    const bool close =
        std::isfinite(wanted) &&
        std::abs(found - wanted) <= toleranceOf(expected.type) * (std::abs(wanted) + scale);
    if (!isFloat(expected.type) || !(close || (std::isnan(wanted) && std::isnan(found))))
      return fmt::format("{}[{}] is {}, not {}", name, position, found, wanted);
  }
  return std::nullopt;
}

/// The threads of a GPU print in any order.
std::vector<std::string> sortedLines(const std::string &text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    lines.push_back(line);
  std::ranges::sort(lines);
  return lines;
}

} // namespace

std::optional<std::string> findDifference(const Outcome &expected, const Outcome &actual) {
  if (actual.error && (!expected.error || actual.error->kind != expected.error->kind))
    return actual.error->message;
  if (expected.error && !actual.error)
    return "it should have failed: " + expected.error->message;
  if (actual.launchCount != expected.launchCount)
    return fmt::format("{} launches, not {}", actual.launchCount, expected.launchCount);
  if (actual.results.size() != expected.results.size() ||
      !std::ranges::equal(actual.arguments, expected.arguments, {},
                          &std::optional<Array>::has_value, &std::optional<Array>::has_value))
    return "the number of outputs differs";

  for (size_t index = 0; index < expected.arguments.size(); ++index)
    if (expected.arguments[index])
      if (auto difference = compare(fmt::format("arg{}", index), *expected.arguments[index],
                                    *actual.arguments[index]))
        return difference;
  for (size_t index = 0; index < expected.results.size(); ++index)
    if (auto difference =
            compare(fmt::format("result{}", index), expected.results[index], actual.results[index]))
      return difference;
  if (sortedLines(actual.printed) != sortedLines(expected.printed))
    return "the printed text differs";
  return std::nullopt;
}

} // namespace irscope
