#include "replay/bisect/Lookahead.h"

#include "replay/bisect/Search.h"

namespace irscope::bisection {
namespace {

/// A larger program may never be checked, and its bundles take much memory.
constexpr size_t largestModuleBytes = 256 << 10;

std::jthread compileInTurn(EntryCode &code, std::vector<ProbePoint> points,
                           Instrumentation instrumentation) {
  return std::jthread([&code, points = std::move(points),
                       instrumentation](const std::stop_token &stop) {
    for (const ProbePoint &point : points) {
      Result<ReplayModule> module = code.moduleAt(point);
      if (stop.stop_requested() || !module || module->text.size() > largestModuleBytes)
        continue;
      // Whoever needs it gets its error too.
      std::ignore = code.compile(point, std::move(*module), instrumentation, /*mapsLoops=*/true);
    }
  });
}

} // namespace

std::vector<std::jthread> compileAhead(EntryCode &code, const std::vector<ProbePoint> &points,
                                       bool halves) {
  const size_t width = code.executor().width();
  if (points.empty() || width == 1 || code.executor().request().byTime)
    return {};
  std::vector later{points.back()};
  for (const size_t position : Search::firstHalving(points, halves ? width : 0))
    later.push_back(points[position]);
  std::vector<std::jthread> threads;
  threads.push_back(compileInTurn(code, {points.front()}, Instrumentation::Source));
  threads.push_back(compileInTurn(code, std::move(later), Instrumentation::None));
  return threads;
}

} // namespace irscope::bisection
