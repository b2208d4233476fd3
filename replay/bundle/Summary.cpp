#include "replay/bundle/Summary.h"

#include <cmath>
#include <limits>

namespace irscope {
namespace {

uint64_t unwrittenBits(ElementType type) {
  return Array{type, {}, std::vector(sizeInBytes(type), poisonByte)}.bitsAt(0);
}

} // namespace

ArrayStatistics measure(const Array &array) {
  const uint64_t unwritten = unwrittenBits(array.type);
  const size_t count = array.elementCount();
  ArrayStatistics statistics;
  double least = std::numeric_limits<double>::infinity();
  double greatest = -least;
  // Wider than the elements, so that the sum of large doubles stays finite.
  long double sum = 0;
  size_t finiteCount = 0;
  for (size_t i = 0; i < count; ++i) {
    const double value = array.at(i);
    const bool isUnwritten = array.bitsAt(i) == unwritten;
    statistics.unwrittenCount += isUnwritten;
    statistics.nanCount += std::isnan(value) && !isUnwritten;
    statistics.infiniteCount += std::isinf(value);
    if (std::isfinite(value)) {
      if (value < least) {
        least = value;
        statistics.least = i;
      }
      if (value > greatest) {
        greatest = value;
        statistics.greatest = i;
      }
      sum += value;
      ++finiteCount;
    }
  }
  if (finiteCount > 0)
    statistics.mean = static_cast<double>(sum / finiteCount);
  return statistics;
}

std::string formatElement(const Array &array, size_t position) {
  const double value = array.at(position);
  if (std::isnan(value))
    return "nan";
  switch (array.type) {
  case ElementType::I64:
    return std::to_string(static_cast<int64_t>(array.bitsAt(position)));
  case ElementType::U64:
    return std::to_string(array.bitsAt(position));
  case ElementType::F16:
  case ElementType::BF16:
    return fmt::format("{:.5g}", value);
  case ElementType::F32:
    return fmt::format("{}", static_cast<float>(value));
  default:
    return fmt::format("{}", value);
  }
}

std::string summarize(const Array &array) {
  std::string line = formatShape(array.shape, array.type);
  if (array.bytes.empty())
    return line + ", empty";
  const ArrayStatistics statistics = measure(array);
  if (statistics.least && array.elementCount() == 1)
    line += " = " + formatElement(array, 0);
  else if (statistics.least)
    line += fmt::format(", min {}, max {}, mean {:.6g}", formatElement(array, *statistics.least),
                        formatElement(array, *statistics.greatest), statistics.mean);
  const auto note = [&](size_t count, std::string_view what) {
    if (count > 0)
      line += fmt::format(", {} {}", count, what);
  };
  note(statistics.nanCount, "NaN");
  note(statistics.infiniteCount, "infinite");
  note(statistics.unwrittenCount, isFloat(array.type) ? "unwritten" : "perhaps unwritten");
  return line;
}

} // namespace irscope
