#pragma once

#include "core/query/diff/Hunks.h"

namespace irscope {

struct DiffStyle {
  /// Unchanged rows shown on either side of a change.
  int context = 3;
  bool colour = false;
  /// Marks changed tokens as `[-old-]` and `{+new+}`.
  bool brackets = false;
  /// Cuts the middle out of long stretches of a line.
  bool shorten = false;
  /// In columns, for side-by-side output.
  int width = 160;
};

/// Both give text that is safe for a terminal: the only control codes in it are their own.
std::string formatUnified(Diff diff, const DiffStyle &style);
std::string formatSideBySide(Diff diff, const DiffStyle &style);

} // namespace irscope
