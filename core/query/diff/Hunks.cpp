#include "core/query/diff/Hunks.h"

#include <algorithm>

namespace irscope {

std::vector<Hunk> findHunks(const Diff &diff, int context) {
  std::vector<Hunk> hunks;
  for (size_t i = 0, afterTable = 0; i < diff.rows.size(); ++i) {
    const DiffRow &row = diff.rows[i];
    afterTable = row.isLocationTable() ? i + 1 : afterTable;
    const bool changed = row.kind != RowKind::Same;
    if (!changed && !row.before.explainsChange && !row.after.explainsChange)
      continue;
    // Context ends at a table of locations.
    const size_t reach = changed ? context : 0;
    Hunk hunk{std::max(i - std::min(i, reach), std::min(i, afterTable)), i + 1};
    hunk.end = std::max(hunk.end, hunks.empty() ? 0 : hunks.back().end);
    while (hunk.end < diff.rows.size() && hunk.end - i <= reach &&
           !diff.rows[hunk.end].isLocationTable())
      ++hunk.end;
    for (; !hunks.empty() && hunks.back().end >= hunk.begin; hunks.pop_back())
      hunk = {std::min(hunk.begin, hunks.back().begin), std::max(hunk.end, hunks.back().end)};
    hunks.push_back(hunk);
  }
  return hunks;
}

} // namespace irscope
