#pragma once

#include "core/query/module/StageText.h"
#include "ui/common/Theme.h"

namespace irscope::ui {

/// A line of one side of a stage, numbered as `irscope show` prints it.
struct ShownLine {
  int stage = 0;
  int line = 0;
  Side side = Side::After;

  bool operator==(const ShownLine &) const = default;
};

/// Where a link leads.
struct LineLink {
  ShownLine target;
  /// Error for a fault and Warning for a suspect. Neutral only picks the line.
  Tone tone = Tone::Neutral;
  /// Plain text to show under the line, in that tone.
  std::string note;
};

} // namespace irscope::ui
