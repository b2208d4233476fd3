#include "replay/bisect/Slowdown.h"

#include <algorithm>
#include <cmath>

namespace irscope::bisection {
namespace {

struct Measure {
  std::optional<double> (*of)(const StageCost &);
  const char *unit;
  /// A rise counts from this ratio and this difference on.
  double leastRatio;
  double leastRise;
};

constexpr Measure measures[] = {
    {[](const StageCost &cost) { return cost.milliseconds; }, "ms of GPU time", 1.2, 0.005},
    {[](const StageCost &cost) { return std::optional<double>(cost.instructions); },
     "emulated instructions", 1.2, 16},
    {[](const StageCost &cost) { return std::optional<double>(cost.globalAccesses); },
     "emulated accesses to global memory", 1.2, 1},
};

std::string format(double value) {
  return value == std::floor(value) ? fmt::format("{:.0f}", value) : fmt::format("{:.3f}", value);
}

} // namespace

bool isMeasured(const std::optional<StageCost> &cost) {
  return cost && cost->launchCount > 0;
}

std::optional<Slowdown> findSlowdown(const std::vector<StageCheck> &stages) {
  std::optional<Slowdown> worst;
  double worstRatio = 0;
  for (const Measure &measure : measures) {
    std::optional<size_t> after;
    double leastLater = HUGE_VAL;
    for (size_t position = stages.size(); position-- > 0;) {
      const auto value =
          isMeasured(stages[position].cost) ? measure.of(*stages[position].cost) : std::nullopt;
      if (!value)
        continue;
      const double ratio = leastLater / *value;
      if (after && *value > 0 && ratio >= measure.leastRatio && ratio > worstRatio &&
          leastLater - *value >= measure.leastRise) {
        const double next = *measure.of(*stages[*after].cost);
        worstRatio = ratio;
        worst = {position, *after,
                 fmt::format("from {} to {} {}, or {:.3g} times as much", format(*value),
                             format(next), measure.unit, next / *value)};
      }
      after = position;
      leastLater = std::min(leastLater, *value);
    }
  }
  return worst;
}

} // namespace irscope::bisection
