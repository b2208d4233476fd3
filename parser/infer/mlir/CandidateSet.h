#pragma once

#include "core/trace/Records.h"

#include <map>
#include <set>

namespace irscope {

/// The duplicates that one pass's next dump may be of, where there are too many to look at each.
class CandidateSet {
public:
  struct Candidate {
    /// Both are only compared.
    const Unit *unit = nullptr;
    const Unit *initial = nullptr;
    /// How often it has run the pass.
    int runs = 0;
  };

  /// Adds, changes or removes the candidate at `path`.
  void set(const UnitPath &path, const std::optional<Candidate> &candidate);

  size_t size() const { return candidates_.size(); }
  /// In program order.
  std::vector<UnitPath> all() const;
  /// The few that decide a dump's place. First is the one with the fewest runs, among those that
  /// have the dump's text if any do. Then come those that show whether another could be meant.
  std::vector<UnitPath> deciding(const Unit *dumped) const;

private:
  /// By a unit, then by runs, then in program order.
  using Ranking = std::set<std::tuple<const Unit *, int, UnitPath>>;

  static const UnitPath *firstWith(const Ranking &ranking, const Unit *unit);

  std::map<UnitPath, Candidate> candidates_;
  Ranking byUnit_;
  Ranking byInitial_;
  std::set<std::pair<int, UnitPath>> byRuns_;
};

} // namespace irscope
