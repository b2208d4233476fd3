#pragma once

#include "core/analysis/Diff.h"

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

/// Rows of a diff, from `begin` up to `end`.
struct Hunk {
  size_t begin = 0;
  size_t end = 0;
};

/// The changes with their context, and the alias definitions that explain them.
std::vector<Hunk> findHunks(const Diff &diff, int context);

/// Both give text that is safe for a terminal: the only control codes in it are their own.
std::string formatUnified(const Diff &diff, const DiffStyle &style);
std::string formatSideBySide(const Diff &diff, const DiffStyle &style);

} // namespace irscope
