#pragma once

#include "core/query/diff/Diff.h"
#include "core/query/module/StageText.h"

#include <memory>
#include <optional>

namespace irscope::ui {

/// Indexes into Document::rows; `end` is one past the last.
struct RowRange {
  size_t begin = 0;
  size_t end = 0;

  bool holds(size_t row) const { return row >= begin && row < end; }
};

/// Bytes on one side of a row.
struct Place {
  size_t row = 0;
  Side side = Side::After;
  ByteRange bytes;

  bool operator==(const Place &) const = default;
};

/// What a CodeView shows: a diff, or one text as the `after` side of rows that are all Same.
/// Making one reads the whole text, so it is done off the UI thread.
struct Document {
  Language language = Language::Plain;
  bool twoSided = false;
  /// Text in no language has its lines numbered only if it is a source file.
  bool isSource = false;
  Diff diff;
  /// The runs of changed rows.
  std::vector<RowRange> hunks;
  /// The unchanged rows that define an alias which a change names.
  std::vector<size_t> explainingRows;
  size_t longestLineBytes = 0;
  int lastLineNumber = 0;

  const DiffLine &line(size_t row, Side side) const {
    return side == Side::Before ? diff.rows[row].before : diff.rows[row].after;
  }
  /// The row of a side's line, which counts from 1.
  std::optional<size_t> rowOf(int number, Side side) const;
  /// A line without the comment that gives its source.
  std::string_view code(size_t row, Side side) const;
  /// The first row with this line on either side, indentation and locations aside; a changed row if
  /// there is one.
  std::optional<size_t> rowWith(std::string_view trimmed) const;
  /// The code of one side, joined.
  std::string text(Side side) const;
};

using SharedDocument = std::shared_ptr<const Document>;

SharedDocument diffDocument(Diff diff, Language language);
/// Tabs are expanded.
SharedDocument textDocument(std::string_view text, Language language);
SharedDocument sourceDocument(std::string_view text);
/// Of what foldedText() gives.
SharedDocument textDocument(Diff lines, Language language);

/// Where `needle` occurs, in order, up to `limit` times. Case matters only if it has a capital.
std::vector<Place> searchDocument(const Document &document, std::string_view needle, size_t limit);

} // namespace irscope::ui
