#include "parser/infer/mlir/CandidateSet.h"

namespace irscope {

void CandidateSet::set(const UnitPath &path, const std::optional<Candidate> &candidate) {
  if (const auto old = candidates_.extract(path)) {
    const auto [unit, initial, runs] = old.mapped();
    byUnit_.erase({unit, runs, path});
    byInitial_.erase({initial, runs, path});
    byRuns_.erase({runs, path});
  }
  if (!candidate)
    return;
  candidates_.emplace(path, *candidate);
  byUnit_.emplace(candidate->unit, candidate->runs, path);
  byInitial_.emplace(candidate->initial, candidate->runs, path);
  byRuns_.emplace(candidate->runs, path);
}

std::vector<UnitPath> CandidateSet::all() const {
  std::vector<UnitPath> paths;
  paths.reserve(candidates_.size());
  for (const auto &[path, candidate] : candidates_)
    paths.push_back(path);
  return paths;
}

const UnitPath *CandidateSet::firstWith(const Ranking &ranking, const Unit *unit) {
  const auto found = ranking.lower_bound({unit, 0, {}});
  return found != ranking.end() && std::get<0>(*found) == unit ? &std::get<2>(*found) : nullptr;
}

std::vector<UnitPath> CandidateSet::deciding(const Unit *dumped) const {
  if (const UnitPath *holder = firstWith(byUnit_, dumped))
    return {*holder, *firstWith(byInitial_, candidates_.at(*holder).initial)};
  // These two have one text only if all do.
  return {byRuns_.begin()->second, std::get<2>(*byUnit_.begin()), std::get<2>(*byUnit_.rbegin())};
}

} // namespace irscope
