#include "core/query/diff/FollowLine.h"

#include "core/query/diff/Diff.h"

#include <algorithm>

namespace irscope {

Result<int> followLine(std::string_view from, int line, std::string_view to, Language language) {
  const auto parting = std::ranges::mismatch(from, to).in1;
  if (std::count(from.begin(), parting, '\n') >= line)
    return line;
  for (const DiffRow &row : TRY(diffTexts(from, to, DiffMode::Structural, language)).rows)
    if (row.before.number == line)
      return row.after.number;
  return 0;
}

} // namespace irscope
