#include "actions/text/DiffFormat.h"

#include "actions/text/StyledLine.h"
#include "core/query/diff/FoldedLocations.h"

#include <algorithm>
#include <utility>

namespace irscope {
namespace {

std::string hunkHeader(const Diff &diff, Hunk hunk, const DiffStyle &style) {
  const auto range = [&](DiffLine DiffRow::*side) {
    int first = 0;
    int count = 0;
    for (size_t i = hunk.begin; i < hunk.end; ++i) {
      const int number = (diff.rows[i].*side).number;
      first = first == 0 ? number : first;
      count += number != 0 ? 1 : 0;
    }
    // An empty range is named by the line before it.
    for (size_t i = hunk.begin; first == 0 && i-- > 0;)
      first = (diff.rows[i].*side).number;
    return fmt::format("{},{}", first, count);
  };
  const std::string text =
      fmt::format("@@ -{} +{} @@", range(&DiffRow::before), range(&DiffRow::after));
  return style.colour ? fmt::format("\x1b[36m{}\x1b[m\n", text) : text + '\n';
}

std::string unifiedLine(const DiffLine &line, Tone tone, const DiffStyle &style) {
  StyledLine styled(line, tone, style);
  styled.prepend(tone == Tone::Removed ? "-" : tone == Tone::Added ? "+" : " ");
  return styled.takeAll() + '\n';
}

std::string unifiedContext(const DiffRow &row, const DiffStyle &style) {
  std::string text;
  const bool explainsBefore = row.before.explainsChange && row.before.text != row.after.text;
  if (explainsBefore)
    text = unifiedLine({.text = row.before.text + "  // before"}, Tone::Context, style);
  if (row.after.number != 0 && !row.after.isLocationTable &&
      (!explainsBefore || row.after.explainsChange))
    text += unifiedLine(row.after, Tone::Context, style);
  return text;
}

std::string sideBySideRow(const DiffRow &row, const DiffStyle &style, int numberWidth) {
  const int columns = std::max(16, (style.width - 3) / 2 - numberWidth - 1);
  const bool same = row.kind == RowKind::Same;
  const bool whole =
      !same || !style.shorten || row.before.explainsChange || row.after.explainsChange;
  StyledLine left(row.before, same ? Tone::Context : Tone::Removed, style);
  StyledLine right(row.after, same ? Tone::Context : Tone::Added, style);
  if (!whole) {
    left.clip(columns);
    right.clip(columns);
  }
  constexpr std::string_view gutters = " <>|";
  const auto number = [](const DiffLine &line) {
    return line.number == 0 ? "" : std::to_string(line.number);
  };
  std::string text;
  do {
    const bool first = text.empty();
    text += fmt::format("{:>{}} {} {} {:>{}} {}", first ? number(row.before) : "", numberWidth,
                        left.take(columns), gutters[static_cast<size_t>(row.kind)],
                        first ? number(row.after) : "", numberWidth, right.take(columns));
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  } while (!left.empty() || !right.empty());
  return text;
}

} // namespace

std::string formatUnified(Diff diff, const DiffStyle &style) {
  appendSourceComments(diff);
  std::string text;
  for (const Hunk hunk : findHunks(diff, style.context)) {
    text += hunkHeader(diff, hunk, style);
    // A run of changes lists all its old lines, then all its new ones.
    std::string added;
    for (size_t i = hunk.begin; i < hunk.end; ++i) {
      const DiffRow &row = diff.rows[i];
      if (row.kind == RowKind::Same) {
        text += std::exchange(added, {}) + unifiedContext(row, style);
        continue;
      }
      if (row.before.number != 0)
        text += unifiedLine(row.before, Tone::Removed, style);
      if (row.after.number != 0)
        added += unifiedLine(row.after, Tone::Added, style);
    }
    text += added;
  }
  return text;
}

std::string formatSideBySide(Diff diff, const DiffStyle &style) {
  appendSourceComments(diff);
  const int numberWidth = static_cast<int>(std::to_string(diff.rows.size()).size());
  std::string text;
  for (const Hunk hunk : findHunks(diff, style.context)) {
    text += hunkHeader(diff, hunk, style);
    for (size_t i = hunk.begin; i < hunk.end; ++i)
      text += sideBySideRow(diff.rows[i], style, numberWidth);
  }
  return text;
}

} // namespace irscope
