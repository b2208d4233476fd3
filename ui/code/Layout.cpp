#include "ui/code/Layout.h"

#include "core/ir/IrLanguage.h"

#include <algorithm>

namespace irscope::ui {
namespace {

constexpr size_t fewestFoldedRows = 4;
constexpr size_t fewestColumns = 2 * elisionColumns;

/// How long a stretch without marks may be before it is elided. A line that is wholly new, or is no
/// part of a diff, is there to be read; around the marks of a modified line, it is context.
constexpr size_t longestContextBytes = 320;
constexpr size_t longestContentBytes = 1000;

/// Where a slice of at most `columns` ends: after a space where one is near.
size_t breakPoint(std::string_view text, size_t begin, size_t columns) {
  if (text.size() - begin <= columns)
    return text.size();
  const size_t space = text.substr(begin, columns).rfind(' ');
  if (space != std::string_view::npos && space >= columns * 2 / 5)
    return begin + space + 1;
  return characterStart(text, begin + columns);
}

class Layouter {
public:
  Layouter(const Document &document, const LayoutOptions &options)
      : document_(document), options_(options) {}

  std::vector<ScreenLine> run() {
    const size_t rowCount = document_.diff.rows.size();
    if (!options_.fold || document_.hunks.empty())
      lines_.reserve(rowCount + rowCount / 4);
    size_t next = 0;
    for (const RowRange &shown : shownRows()) {
      addUnchanged({next, std::max(next, shown.begin)});
      addRows({std::max(next, shown.begin), std::min(shown.end, rowCount)});
      next = std::clamp(shown.end, next, rowCount);
    }
    addUnchanged({next, rowCount});
    return std::move(lines_);
  }

private:
  using Kind = ScreenLine::Kind;

  /// In the order of their starts; they may overlap.
  std::vector<RowRange> shownRows() const {
    if (!options_.fold || document_.hunks.empty())
      return {{0, document_.diff.rows.size()}};
    std::vector<RowRange> shown = options_.keptRows;
    for (const RowRange &hunk : document_.hunks)
      shown.push_back(withContext(hunk));
    for (const size_t row : document_.explainingRows)
      shown.push_back({row, row + 1});
    std::ranges::sort(shown, {}, &RowRange::begin);
    return shown;
  }

  void addUnchanged(RowRange rows) {
    if (rows.end - rows.begin < fewestFoldedRows)
      addRows(rows);
    else
      lines_.push_back(
          {.row = rows.begin, .kind = Kind::Fold, .foldedRows = rows.end - rows.begin});
  }

  /// The rows from `first` on that only define locations, as far as a fold may hide them.
  size_t tableRowsAt(size_t first, size_t end) const {
    if (!options_.fold || !document_.diff.rows[first].isLocationTable())
      return 0;
    for (const RowRange &kept : options_.keptRows)
      if (kept.end > first)
        end = std::min(end, std::max(kept.begin, first));
    size_t next = first;
    while (next < end && document_.diff.rows[next].isLocationTable())
      ++next;
    return next - first;
  }

  void addRows(RowRange rows) {
    for (size_t index = rows.begin; index < rows.end; ++index) {
      if (const size_t count = tableRowsAt(index, rows.end); count > 1) {
        lines_.push_back({.row = index, .kind = Kind::Fold, .foldedRows = count});
        index += count - 1;
        continue;
      }
      const DiffRow &row = document_.diff.rows[index];
      if (document_.twoSided && !options_.unified) {
        const size_t first = start(index, Kind::Pair);
        wrap(row.before, first, &ScreenLine::before);
        wrap(row.after, first, &ScreenLine::after);
      } else {
        if (row.before.number != 0 && (row.kind != RowKind::Same || row.after.number == 0))
          wrap(row.before, start(index, Kind::Before), &ScreenLine::before);
        if (row.after.number != 0)
          wrap(row.after, start(index, Kind::After), &ScreenLine::after);
      }
      if (options_.note && options_.note->row == index && !options_.note->text.empty())
        wrap({.text = options_.note->text}, start(index, Kind::Note), &ScreenLine::after);
    }
  }

  size_t start(size_t row, Kind kind) {
    lines_.push_back({.row = row, .kind = kind});
    return lines_.size() - 1;
  }

  size_t longestStretch(size_t row) const {
    if (!options_.fold || options_.openedRows.contains(row))
      return SIZE_MAX;
    const RowKind kind = document_.diff.rows[row].kind;
    // An unchanged line in a diff only says where the change is, and its start does that. So does
    // the start of an alias's definition, of which a dump may open with a screenful.
    const bool definesAlias = irLanguage(document_.language).nestsOperations() &&
                              document_.line(row, Side::After).text.starts_with('#');
    if (kind == RowKind::Same && (document_.twoSided || definesAlias))
      return std::max(options_.columns, fewestColumns) * 3 / 2;
    return std::max(kind == RowKind::Modified ? longestContextBytes : longestContentBytes,
                    3 * options_.columns);
  }

  /// Spreads one side of a row over the screen lines from `first` on, adding more as needed.
  void wrap(const DiffLine &line, size_t first, Slice ScreenLine::*side) {
    const std::string_view text = line.text;
    const size_t columns = std::max(options_.columns, fewestColumns);
    if (options_.columns == 0 || text.size() <= columns) {
      (lines_[first].*side).bytes = {0, text.size()};
      return;
    }
    const size_t row = lines_[first].row;
    const size_t longest = longestStretch(row);
    const size_t hang = std::min(text.substr(0, columns).find_first_not_of(' '), columns / 6) + 2;
    auto mark = line.marks.begin();
    for (size_t begin = 0, at = first; begin < text.size(); ++at) {
      Slice slice{.indent = at == first ? 0 : hang};
      const size_t room = columns - slice.indent;
      slice.bytes = {begin, breakPoint(text, begin, room)};
      while (mark != line.marks.end() && mark->end <= begin)
        ++mark;
      const bool inMark = mark != line.marks.end() && mark->begin < begin;
      // The next place that must show: where a mark begins, or where a huge one ends.
      const size_t wanted = inMark                     ? mark->end
                            : mark == line.marks.end() ? text.size()
                                                       : mark->begin;
      if (at != first && wanted - begin > std::max(longest, inMark ? longestContentBytes : 0)) {
        slice.bytes.end = breakPoint(text, begin, room - elisionColumns);
        const size_t resume = wanted == text.size() ? wanted : wanted - room / 3;
        slice.hiddenBytes = characterStart(text, resume) - slice.bytes.end;
      }
      if (at == lines_.size())
        lines_.push_back({.row = row, .kind = lines_[first].kind, .startsRow = false});
      lines_[at].*side = slice;
      begin = slice.bytes.end + slice.hiddenBytes;
    }
  }

  const Document &document_;
  const LayoutOptions &options_;
  std::vector<ScreenLine> lines_;
};

} // namespace

RowRange withContext(RowRange rows) {
  return {rows.begin - std::min(rows.begin, contextRows), rows.end + contextRows};
}

std::vector<ScreenLine> layOut(const Document &document, const LayoutOptions &options) {
  return Layouter(document, options).run();
}

size_t characterStart(std::string_view text, size_t offset) {
  if (offset >= text.size())
    return text.size();
  // A character has at most three continuation bytes; a longer run is damage and may be cut.
  for (size_t back = 0; back <= std::min<size_t>(3, offset); ++back) {
    if ((text[offset - back] & 0xC0) != 0x80)
      return offset - back;
  }
  return offset;
}

} // namespace irscope::ui
