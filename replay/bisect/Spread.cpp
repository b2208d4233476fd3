#include "replay/bisect/Spread.h"

#include "replay/bundle/ArrayRecipe.h"

#include <algorithm>
#include <cmath>

namespace irscope::bisection {

void Spread::add(const Observed &plain, const Observed &moved) {
  movesText_ |= plain.printed != moved.printed;
  arrays_.add(plain.outputs, moved.outputs);
}

Observed Spread::excuse(const Observed &expected, Observed actual) const {
  const auto wordsOf = [](std::string text) {
    std::erase_if(text, [](char c) {
      return std::string_view("0123456789+-.e ").find(c) != std::string_view::npos;
    });
    return text;
  };
  if (movesText_ && wordsOf(expected.printed) == wordsOf(actual.printed))
    actual.printed = expected.printed;
  arrays_.excuse(expected.outputs, actual.outputs);
  return actual;
}

std::vector<Array> nudged(std::vector<Array> inputs, uint64_t seed, uint64_t ulps) {
  uint64_t stream = 0;
  for (Array &input : inputs) {
    if (!isFloat(input.type) || sizeInBytes(input.type) == 1)
      continue;
    const uint64_t reach = sizeInBytes(input.type) == 2 ? 1 : ulps;
    const auto count = static_cast<int64_t>(input.elementCount());
    const Array steps =
        makeArray({ElementType::U16, {count}, IntegerRange{0, 2 * reach}}, seed, stream++);
    for (int64_t i = 0; i < count; ++i) {
      if (!std::isnormal(input.at(i)))
        continue;
      const uint64_t bits = input.bitsAt(i);
      input.setBits(i, bits + steps.bitsAt(i) - reach);
      if (!std::isfinite(input.at(i)))
        input.setBits(i, bits);
    }
  }
  return inputs;
}

std::vector<Array> withRandomFloats(std::vector<Array> inputs, uint64_t seed) {
  for (uint64_t stream = 0; Array &input : inputs)
    if (isFloat(input.type))
      input = makeArray(defaultRecipe(input.type, input.shape), seed, stream++);
  return inputs;
}

} // namespace irscope::bisection
