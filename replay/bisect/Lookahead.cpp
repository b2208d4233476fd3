#include "replay/bisect/Lookahead.h"

#include "replay/bisect/Search.h"

namespace irscope::bisection {
namespace {

/// A larger program may never be checked, and its bundles take much memory.
constexpr size_t largestModuleBytes = 256 << 10;

} // namespace

std::jthread compileAhead(EntryCode &code, std::vector<ProbePoint> points, bool halves) {
  if (points.empty() || code.executor().width() == 1 || code.executor().request().byTime)
    return {};
  return std::jthread([&code, points = std::move(points), halves](const std::stop_token &stop) {
    const auto compile = [&](const ProbePoint &point, Instrumentation instrumentation) {
      Result<ReplayModule> module = code.moduleAt(point);
      return !stop.stop_requested() && module && module->text.size() <= largestModuleBytes &&
             code.compile(point, std::move(*module), instrumentation, /*mapsLoops=*/true);
    };
    if (!compile(points.front(), Instrumentation::Source))
      return;
    compile(points.back(), Instrumentation::None);
    if (halves)
      for (const size_t position : Search::firstHalving(points, code.executor().width()))
        compile(points[position], Instrumentation::None);
  });
}

} // namespace irscope::bisection
