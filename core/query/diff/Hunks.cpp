#include "core/query/diff/Hunks.h"

#include <algorithm>

namespace irscope {

std::vector<Hunk> findHunks(const Diff &diff, int context) {
  std::vector<Hunk> hunks;
  for (size_t i = 0; i < diff.rows.size(); ++i) {
    const DiffRow &row = diff.rows[i];
    const bool changed = row.kind != RowKind::Same;
    if (!changed && !row.before.explainsChange && !row.after.explainsChange)
      continue;
    const size_t reach = changed ? context : 0;
    Hunk hunk{i - std::min(i, reach), std::min(i + reach + 1, diff.rows.size())};
    for (; !hunks.empty() && hunks.back().end >= hunk.begin; hunks.pop_back())
      hunk = {std::min(hunk.begin, hunks.back().begin), std::max(hunk.end, hunks.back().end)};
    hunks.push_back(hunk);
  }
  return hunks;
}

} // namespace irscope
