#include "tests/replay/run/support/cases/TensorCoreSums.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

namespace irscope::test {

double sumByRule(const SumRule &rule, std::span<const double> a, std::span<const double> b,
                 double c, int scaleExponent) {
  const bool halves = rule.fractionBits == 10;
  const int leastOfSum = halves ? -14 : -126;
  const auto exponentOf = [](double value, int least) {
    return std::max(std::ilogb(value), least);
  };
  for (size_t first = 0; first < a.size() && std::isfinite(c); first += rule.block) {
    std::vector<double> terms{c};
    int largest = c == 0 ? rule.floorExponent : exponentOf(c, leastOfSum);
    for (size_t k = first; k < std::min(first + rule.block, a.size()); ++k) {
      terms.push_back(std::ldexp(a[k] * b[k], scaleExponent));
      if (terms.back() != 0)
        largest = std::max(largest, exponentOf(a[k], rule.leastExponent) +
                                        exponentOf(b[k], rule.leastExponent) + scaleExponent);
    }
    int64_t units = 0;
    for (const double term : terms)
      units += static_cast<int64_t>(std::ldexp(term, rule.alignedBits - largest));
    const double sum = std::ldexp(units, largest - rule.alignedBits);
    const int lastBit = exponentOf(sum, leastOfSum) - rule.fractionBits;
    const double steps = std::ldexp(sum, -lastBit);
    c = std::ldexp(static_cast<int64_t>(halves ? std::nearbyint(steps) : steps), lastBit);
    if (std::abs(c) >= (halves ? 0x1p16 : 0x1p128))
      c = std::copysign(HUGE_VAL, c);
  }
  return c;
}

} // namespace irscope::test
