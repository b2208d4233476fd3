#include "core/query/diff/FollowLine.h"

#include "core/ir/IrLanguage.h"
#include "core/ir/SourceLocation.h"
#include "core/query/diff/Diff.h"
#include "core/support/Text.h"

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

Result<std::vector<int>> sameLinesIn(std::string_view from, std::vector<int> lines,
                                     std::string_view to, Language language) {
  const IrLanguage &syntax = irLanguage(language);
  const std::string first = withoutSpellings(from, TRY(syntax.findLocations(from)));
  const std::string second =
      from == to ? first : withoutSpellings(to, TRY(syntax.findLocations(to)));
  const std::vector<std::string_view> own = splitLines(first);
  const std::vector<std::string_view> other = splitLines(second);
  std::ranges::replace_if(lines, [&](int line) { return line < 0 || line > std::ssize(own); }, 0);
  const auto isAlike = [&](std::string_view a, std::string_view b) {
    return a == b || syntax.shapeOfLine(a) == syntax.shapeOfLine(b);
  };
  if (std::ranges::equal(own, other, isAlike))
    return lines;
  std::vector<int> counterparts(own.size() + 1);
  for (const DiffRow &row : TRY(diffTexts(first, second, DiffMode::Structural, language)).rows)
    counterparts[row.before.number] = row.before.number == 0 ? 0 : row.after.number;
  for (int &line : lines)
    line = counterparts[line];
  return lines;
}

} // namespace irscope
