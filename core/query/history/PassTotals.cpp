#include "core/query/history/PassTotals.h"

#include <algorithm>
#include <map>

namespace irscope {

std::vector<PassTotals> totalsByPass(std::span<const Stage> stages) {
  std::vector<PassTotals> all;
  std::map<std::pair<std::string_view, std::string_view>, size_t> places;
  for (const Stage &stage : stages) {
    const auto [place, isNew] = places.try_emplace({stage.pass, stage.argument}, all.size());
    if (isNew)
      all.push_back({stage.pass, stage.argument});
    PassTotals &totals = all[place->second];
    ++totals.runs;
    totals.changed += stage.verdict == Verdict::Changed ? 1 : 0;
    totals.noOps += stage.didNothing() ? 1 : 0;
    totals.unknown += stage.verdict == Verdict::Unknown ? 1 : 0;
    totals.failed += stage.failed ? 1 : 0;
    totals.wrapper |= stage.wrapper;
  }
  std::ranges::sort(all, [](const PassTotals &a, const PassTotals &b) {
    return std::tie(b.noOps, a.pass, a.argument) < std::tie(a.noOps, b.pass, b.argument);
  });
  return all;
}

} // namespace irscope
