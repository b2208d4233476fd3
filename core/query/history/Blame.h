#pragma once

#include "core/query/history/History.h"
#include "core/query/module/StageText.h"

namespace irscope {

/// A stage that made or changed a line.
struct LineOrigin {
  int stage = 0;
  /// Never Spelling.
  Cause cause = Cause::FirstSight;
};

/// The stage that introduced a line, then each that changed or moved it. Empty for a line that is
/// no code, such as a blank one or the definition of an alias.
using LineHistory = std::vector<LineOrigin>;

struct Blame {
  /// As comparableText() gives it, and so as a diff shows it.
  std::string text;
  /// One for each line of the text.
  std::vector<LineHistory> lines;
};

/// Traces each line of a stage's result back through the diffs. Renumbering is no change. It costs
/// a diff for each version of each symbol shown.
Result<Blame> blameStage(const Trace &trace, const History &history, int stage, Extent extent,
                         const std::stop_token &stop = {});

} // namespace irscope
