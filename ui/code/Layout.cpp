#include "ui/code/Layout.h"

#include <algorithm>

namespace irscope::ui {
namespace {

constexpr size_t contextRows = 3;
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
    size_t next = 0;
    for (const RowRange &hunk : document_.hunks) {
      addUnchanged({next, hunk.begin});
      addRows(hunk);
      next = hunk.end;
    }
    addUnchanged({next, document_.diff.rows.size()});
    return std::move(lines_);
  }

private:
  void addUnchanged(RowRange rows) {
    const size_t leading = rows.begin == 0 ? 0 : contextRows;
    const size_t trailing = rows.end == document_.diff.rows.size() ? 0 : contextRows;
    if (!options_.fold || document_.hunks.empty() ||
        rows.end - rows.begin < leading + trailing + fewestFoldedRows ||
        options_.openedRows.contains(rows.begin + leading)) {
      addRows(rows);
      return;
    }
    const RowRange folded{rows.begin + leading, rows.end - trailing};
    addRows({rows.begin, folded.begin});
    lines_.push_back({.row = folded.begin, .foldedRows = folded.end - folded.begin});
    addRows({folded.end, rows.end});
  }

  void addRows(RowRange rows) {
    for (size_t index = rows.begin; index < rows.end; ++index) {
      const DiffRow &row = document_.diff.rows[index];
      const size_t first = lines_.size();
      lines_.push_back({.row = index});
      wrap(row.before, first, &ScreenLine::before);
      wrap(row.after, first, &ScreenLine::after);
    }
  }

  size_t longestStretch(size_t row) const {
    if (!options_.fold || options_.openedRows.contains(row))
      return SIZE_MAX;
    const RowKind kind = document_.diff.rows[row].kind;
    // An unchanged line in a diff only says where the change is, and its start does that.
    if (document_.twoSided && kind == RowKind::Same)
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
        lines_.push_back({.row = row, .startsRow = false});
      lines_[at].*side = slice;
      begin = slice.bytes.end + slice.hiddenBytes;
    }
  }

  const Document &document_;
  const LayoutOptions &options_;
  std::vector<ScreenLine> lines_;
};

} // namespace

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
