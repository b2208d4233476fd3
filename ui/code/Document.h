#pragma once

#include "core/analysis/Diff.h"

#include <memory>

namespace irscope::ui {

/// Indexes into Document::rows; `end` is one past the last.
struct RowRange {
  size_t begin = 0;
  size_t end = 0;
};

/// What a CodeView shows: a diff, or one text as the `after` side of rows that are all Same.
/// Making one reads the whole text, so it is done off the UI thread.
struct Document {
  Language language = Language::Plain;
  bool twoSided = false;
  Diff diff;
  /// The runs of changed rows.
  std::vector<RowRange> hunks;
  size_t longestLineBytes = 0;
  int lastLineNumber = 0;
};

using SharedDocument = std::shared_ptr<const Document>;

SharedDocument diffDocument(Diff diff, Language language);
/// Tabs are expanded.
SharedDocument textDocument(std::string_view text, Language language);

} // namespace irscope::ui
