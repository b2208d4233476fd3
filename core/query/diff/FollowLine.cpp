#include "core/query/diff/FollowLine.h"

#include "core/ir/IrLanguage.h"
#include "core/ir/SourceLocation.h"
#include "core/query/diff/Diff.h"
#include "core/support/Text.h"

#include <algorithm>
#include <utility>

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
  const size_t lineCount = splitLines(from).size();
  std::ranges::replace_if(
      lines, [&](int line) { return line < 0 || std::cmp_greater(line, lineCount); }, 0);
  if (lineCount == splitLines(to).size())
    return lines;
  const auto code = [&](std::string_view text) -> Result<std::string> {
    return withoutSpellings(text, TRY(irLanguage(language).findLocations(text)));
  };
  std::vector<int> counterparts(lineCount + 1);
  for (const DiffRow &row :
       TRY(diffTexts(TRY(code(from)), TRY(code(to)), DiffMode::Structural, language)).rows)
    if (row.before.number != 0)
      counterparts[row.before.number] = row.after.number;
  for (int &line : lines)
    line = counterparts[line];
  return lines;
}

} // namespace irscope
