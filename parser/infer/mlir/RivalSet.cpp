#include "parser/infer/mlir/RivalSet.h"

namespace irscope {

void RivalSet::set(const UnitPath &path, const std::optional<Rival> &rival) {
  if (const auto old = rivals_.extract(path)) {
    const auto [unit, initial, runs] = old.mapped();
    byUnit_.erase({unit, runs, path});
    byInitial_.erase({initial, runs, path});
    byRuns_.erase({runs, path});
  }
  if (!rival)
    return;
  rivals_.emplace(path, *rival);
  byUnit_.emplace(rival->unit, rival->runs, path);
  byInitial_.emplace(rival->initial, rival->runs, path);
  byRuns_.emplace(rival->runs, path);
}

std::vector<UnitPath> RivalSet::all() const {
  std::vector<UnitPath> paths;
  paths.reserve(rivals_.size());
  for (const auto &[path, rival] : rivals_)
    paths.push_back(path);
  return paths;
}

const UnitPath *RivalSet::firstWith(const Ranking &ranking, const Unit *unit) {
  const auto found = ranking.lower_bound({unit, 0, {}});
  return found != ranking.end() && std::get<0>(*found) == unit ? &std::get<2>(*found) : nullptr;
}

std::vector<UnitPath> RivalSet::deciding(const Unit *dumped) const {
  if (const UnitPath *holder = firstWith(byUnit_, dumped))
    return {*holder, *firstWith(byInitial_, rivals_.at(*holder).initial)};
  // These two have one text only if all do.
  return {byRuns_.begin()->second, std::get<2>(*byUnit_.begin()), std::get<2>(*byUnit_.rbegin())};
}

} // namespace irscope
