#include "replay/driver/Promises.h"

#include <algorithm>

namespace irscope {
namespace {

std::string spell(uint64_t bits, ElementType type) {
  const size_t spareBits = 64 - (8 * sizeInBytes(type));
  return isSigned(type) ? std::to_string(static_cast<int64_t>(bits << spareBits) >> spareBits)
                        : std::to_string(bits);
}

} // namespace

std::string plainestValueFor(const Parameter &parameter) {
  const uint64_t step = std::max<uint64_t>(parameter.multipleOf, 1);
  const uint64_t least = parameter.least + ((step - (parameter.least % step)) % step);
  return spell(promiseBrokenBy(step, parameter).empty() ? step : least, *parameter.type);
}

std::string promiseBrokenBy(uint64_t bits, const Parameter &parameter) {
  if (parameter.multipleOf > 1 && bits % parameter.multipleOf != 0)
    return "a multiple of " + std::to_string(parameter.multipleOf);
  if (bits - parameter.least <= parameter.greatest - parameter.least)
    return "";
  const std::string least = spell(parameter.least, *parameter.type);
  return parameter.least == parameter.greatest
             ? least
             : "a value from " + least + " to " + spell(parameter.greatest, *parameter.type);
}

} // namespace irscope
