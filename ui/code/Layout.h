#pragma once

#include "ui/code/Document.h"

#include <set>

namespace irscope::ui {

/// The part of a line that one screen line shows.
struct Slice {
  ByteRange bytes;
  /// How much of the line is left out after this slice.
  size_t hiddenBytes = 0;
  /// In columns; a wrapped line hangs under its start.
  size_t indent = 0;
};

struct ScreenLine {
  size_t row = 0;
  /// Where not 0, this line stands for so many unchanged rows from `row` on.
  size_t foldedRows = 0;
  bool startsRow = true;
  Slice before;
  Slice after;
};

struct LayoutOptions {
  /// The width of a side; 0 leaves lines unwrapped. It is counted in bytes, which no character has
  /// fewer of than columns, so laying out never decodes a line.
  size_t columns = 0;
  /// Folds unchanged rows far from a hunk, and the unchanged stretches of long wrapped lines.
  bool fold = true;
  /// The rows at which the user has opened a fold, or a long line.
  std::set<size_t> openedRows;
};

/// The room that a slice with hidden bytes leaves for saying so.
inline constexpr size_t elisionColumns = 12;

/// Takes time in proportion to the lines that it returns, however long the document's are.
std::vector<ScreenLine> layOut(const Document &document, const LayoutOptions &options);

/// `offset`, moved back to the start of its UTF-8 character, and no further than the text's end.
size_t characterStart(std::string_view text, size_t offset);

} // namespace irscope::ui
