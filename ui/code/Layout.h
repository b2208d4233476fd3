#pragma once

#include "ui/code/Document.h"
#include "ui/common/Theme.h"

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
  enum class Kind : uint8_t {
    Pair,   ///< Both sides of a row, next to each other.
    Before, ///< One side across the view.
    After,
    Fold, ///< Stands for `foldedRows` rows from `row` on, unchanged or of a table of locations.
    Note, ///< `after` is a slice of the note under `row`.
  };

  size_t row = 0;
  Kind kind = Kind::After;
  bool startsRow = true;
  size_t foldedRows = 0;
  Slice before;
  Slice after;

  bool shows(Side side) const {
    return kind == Kind::Pair || kind == (side == Side::Before ? Kind::Before : Kind::After);
  }
  const Slice &slice(Side side) const { return side == Side::Before ? before : after; }
};

/// A compiler's error, a fault or the like, shown under the row that it is about.
struct Note {
  size_t row = 0;
  /// Without any, the row is only tinted.
  std::string text;
  Tone tone = Tone::Error;
  Side side = Side::After;
};

struct LayoutOptions {
  /// The width of a side; 0 leaves lines unwrapped. It is counted in bytes, which no character has
  /// fewer of than columns, so laying out never decodes a line.
  size_t columns = 0;
  bool unified = false;
  /// Folds unchanged rows far from a hunk, and the unchanged stretches of long wrapped lines.
  bool fold = true;
  /// Rows that no fold may hide.
  std::vector<RowRange> keptRows;
  /// Long lines that are shown whole.
  std::set<size_t> openedRows;
  std::optional<Note> note;
};

/// The unchanged rows that show on each side of a hunk.
inline constexpr size_t contextRows = 3;

/// `rows` and their context, which may reach past the document's end.
RowRange withContext(RowRange rows);

/// The room that a slice with hidden bytes leaves for saying so.
inline constexpr size_t elisionColumns = 12;

/// Takes time in proportion to the lines that it returns, however long the document's are.
std::vector<ScreenLine> layOut(const Document &document, const LayoutOptions &options);

/// `offset`, moved back to the start of its UTF-8 character, and no further than the text's end.
size_t characterStart(std::string_view text, size_t offset);

} // namespace irscope::ui
