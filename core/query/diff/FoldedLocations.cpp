#include "core/query/diff/FoldedLocations.h"

#include "core/ir/IrLanguage.h"
#include "core/support/Text.h"

#include <utility>

namespace irscope {
namespace {

void describe(DiffLine &line, const TextLocations &locations, bool inFull) {
  if (const SourceLocation *location = locations.anyOfLine(line.number))
    line.source = inFull ? location->fullLabel() : location->label();
  line.isLocationTable = std::ranges::binary_search(locations.tableLines, line.number);
  if (line.isLocationTable) {
    line.marks.clear();
    line.explainsChange = false;
  }
}

} // namespace

void foldLocations(Diff &diff, const TextLocations &before, const TextLocations &after,
                   bool compares) {
  // A location that could not be carried over from another dump may well be the same.
  const bool knowsAll = !before.isInferred && !after.isInferred;
  std::vector<DiffRow> rows;
  rows.reserve(diff.rows.size());
  for (DiffRow &row : diff.rows) {
    describe(row.before, before, compares);
    describe(row.after, after, compares);
    if (row.kind == RowKind::Modified && row.before.isLocationTable != row.after.isLocationTable) {
      row.before.marks.clear();
      row.after.marks.clear();
      rows.push_back({row.before.isLocationTable ? RowKind::Same : RowKind::Removed,
                      std::exchange(row.before, {})});
      row.kind = RowKind::Added;
    }
    if (row.isLocationTable())
      row.kind = RowKind::Same;
    else if (compares && row.before.number != 0 && row.after.number != 0 &&
             row.before.source != row.after.source &&
             (knowsAll || !(row.before.source.empty() || row.after.source.empty())))
      row = {RowKind::Modified, std::move(row.before), std::move(row.after), true};
    rows.push_back(std::move(row));
  }
  diff.rows = std::move(rows);
  diff.countChanges();
}

Diff foldedText(std::string_view text, Language language, const TextLocations &locations,
                bool inFull) {
  Diff diff{.commentStart = irLanguage(language).commentStart};
  const std::string code = withoutSpellings(text, locations);
  for (int number = 0; const std::string_view line : splitLines(code))
    describe(diff.rows.emplace_back().after = {++number, std::string(line)}, locations, inFull);
  return diff;
}

std::string sourceComment(const Diff &diff, const DiffLine &line) {
  return line.source.empty() ? "" : fmt::format("  {} {}", diff.commentStart, line.source);
}

void appendSourceComments(Diff &diff) {
  for (DiffRow &row : diff.rows)
    for (DiffLine *line : {&row.before, &row.after}) {
      if (line->source.empty())
        continue;
      if (line->text.ends_with('\r'))
        line->text.pop_back();
      line->text += sourceComment(diff, *line);
      if (row.sourceDiffers)
        line->marks.push_back({line->text.size() - line->source.size(), line->text.size()});
    }
}

} // namespace irscope
