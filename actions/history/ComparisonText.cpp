#include "actions/history/ComparisonText.h"

#include "actions/text/Words.h"
#include "core/ir/BriefName.h"

#include <fmt/ranges.h>

#include <algorithm>

namespace irscope {

std::string_view describeEvent(const Divergence &place) {
  switch (place.kind) {
  case Divergence::Kind::Convergence:
    return "converge";
  case Divergence::Kind::Failure:
    return "only one fails";
  case Divergence::Kind::FirstSight:
    return "differ at first sight";
  case Divergence::Kind::OnlyInA:
    return "diverge: only A runs it";
  case Divergence::Kind::OnlyInB:
    return "diverge: only B runs it";
  case Divergence::Kind::Result:
    break;
  }
  return place.inherited ? "new parts inherit it" : "diverge";
}

const Stage &stageOf(const Trace &a, const Trace &b, const Divergence &place) {
  return place.onlyBRuns ? b.stages()[place.b - 1] : a.stages()[place.a - 1];
}

std::string describeParts(const Stage &stage, const Divergence &place) {
  constexpr size_t listBytes = 40;
  constexpr size_t nameBytes = 70;
  if (place.symbols.empty())
    return describeUnit(stage);
  std::vector<std::string> names;
  size_t bytes = 0;
  size_t named = 0;
  for (const SymbolDifference &tracked : place.symbols) {
    // What holds it says as much.
    if (tracked.symbol.empty() && !names.empty() && tracked.exists != Both<bool>{true, true}) {
      ++named;
      continue;
    }
    const std::string name =
        fmt::format("{}{}",
                    tracked.symbol.empty() ? tracked.operation
                                           : '@' + shortened(briefName(tracked.symbol), nameBytes),
                    !tracked.exists[0]   ? " (only in B)"
                    : !tracked.exists[1] ? " (only in A)"
                                         : "");
    const bool isListed = std::ranges::count(names, name) > 0;
    if (!isListed && bytes < listBytes)
      bytes += names.emplace_back(name).size();
    named += std::ranges::count(names, name);
  }
  return fmt::format(
      "{}{}", fmt::join(names, ", "),
      named == place.symbolCount ? "" : fmt::format(" and {} more", place.symbolCount - named));
}

} // namespace irscope
