#include "replay/bundle/Compare.h"

#include "replay/bundle/Summary.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace irscope {
namespace {

/// One side may fuse, reorder or approximate operations that the other rounds one by one.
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
  for (size_t position = 0, count = array.elementCount(); position < count; ++position)
    if (const double value = array.at(position); std::isfinite(value))
      mean += std::abs(value) / count;
  return mean;
}

std::string formatIndices(const std::vector<int64_t> &shape, size_t position) {
  std::string indices;
  for (size_t dimension = shape.size(); dimension-- > 0; position /= shape[dimension])
    indices.insert(0, fmt::format("{}{}", dimension > 0 ? ", " : "", position % shape[dimension]));
  return shape.empty() ? "" : '[' + indices + ']';
}

std::vector<std::string> sortedLines(const std::string &text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);)
    lines.push_back(line);
  std::ranges::sort(lines);
  return lines;
}

} // namespace

std::string_view nameOf(Agreement agreement) {
  return agreement == Agreement::Identical ? "identical"
         : agreement == Agreement::Close   ? "close"
                                           : "different";
}

ArrayComparison compareArrays(const Array &expected, const Array &actual) {
  if (actual.type != expected.type || actual.shape != expected.shape)
    return {.agreement = Agreement::Different,
            .description = fmt::format(" is a {}, not a {}", formatShape(actual.shape, actual.type),
                                       formatShape(expected.shape, expected.type))};
  if (actual.bytes == expected.bytes)
    return {};

  ArrayComparison comparison{Agreement::Close};
  const double scale = meanMagnitude(expected);
  for (size_t position = 0, count = expected.elementCount(); position < count; ++position) {
    if (actual.bitsAt(position) == expected.bitsAt(position))
      continue;
    const double wanted = expected.at(position);
    const double found = actual.at(position);
    const double error = std::abs(found - wanted);
    if (std::isfinite(error))
      comparison.largestError = std::max(comparison.largestError, error);
    const bool rounded =
        std::isfinite(error) && error <= toleranceOf(expected.type) * (std::abs(wanted) + scale);
    // Only the lowest bit of an i1 counts.
    const bool close = isFloat(expected.type) ? rounded || (std::isnan(wanted) && std::isnan(found))
                                              : expected.type == ElementType::I1 && error == 0;
    if (!close && comparison.differingCount++ == 0) {
      comparison.agreement = Agreement::Different;
      comparison.firstPosition = position;
      comparison.description =
          fmt::format("{} is {}, not {}", formatIndices(expected.shape, position),
                      formatElement(actual, position), formatElement(expected, position));
    }
  }
  return comparison;
}

Agreement comparePrinted(const std::string &expected, const std::string &actual) {
  if (expected == actual)
    return Agreement::Identical;
  return sortedLines(expected) == sortedLines(actual) ? Agreement::Close : Agreement::Different;
}

} // namespace irscope
