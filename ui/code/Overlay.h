#pragma once

#include "ui/code/Document.h"

#include <map>

namespace irscope::ui {

/// Between two bytes of a row.
struct Caret {
  size_t row = 0;
  size_t byte = 0;

  auto operator<=>(const Caret &) const = default;
};

/// Text on one side, from where a drag began to where it is now. Even an empty one picks its row.
struct Selection {
  Side side = Side::After;
  Caret anchor;
  Caret cursor;

  /// The selected part of a row's line, which has `size` bytes.
  ByteRange bytesIn(size_t row, size_t size) const {
    const auto [first, last] = std::minmax(anchor, cursor);
    if (row < first.row || row > last.row)
      return {};
    return {row == first.row ? first.byte : 0, row == last.row ? last.byte : size};
  }
};

/// Which stage made each line of a document's `after` side.
struct BlameColumn {
  /// By row; below 0 where that is not known.
  std::vector<int> stages;
  std::map<int, std::string> passes;

  int stageOf(size_t row) const { return row < stages.size() ? stages[row] : -1; }
};

/// What a CodeView paints over its document.
struct Overlay {
  std::optional<Selection> selection;
  /// What a search found, or the mentions of a name; in order.
  std::vector<Place> matches;
  std::optional<Place> currentMatch;
  /// The lines that are linked to the picked one, here or in another view; in order.
  std::vector<Place> litLines;
  std::optional<BlameColumn> blame;
};

} // namespace irscope::ui
