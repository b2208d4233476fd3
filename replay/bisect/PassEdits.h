#pragma once

#include "core/support/Caveat.h"
#include "core/trace/Trace.h"

#include <map>

namespace irscope::bisection {

/// Tells from a pass's diff whether it edits what a replay dropped, redid or made up. Where the log
/// shows no diff, it may have. Each diff is made once. Not thread-safe.
class PassEdits {
public:
  /// `trace` must outlive it.
  explicit PassEdits(const Trace &trace) : trace_(trace) {}

  /// The first of a replay's caveats that keeps it from showing the pass's work; null for none.
  const Caveat *hiddenBy(const Stage &stage, const Caveats &caveats);

  /// Whether it changes an elided constant or a use of one.
  bool touchesElidedConstants(const Stage &stage);

private:
  bool changesLineWith(const Stage &stage, const std::string &word);

  const Trace &trace_;
  /// Those of the stage that was last asked about, joined; none where the log shows no diff.
  std::pair<int, std::optional<std::string>> changedLines_;
  std::map<std::pair<int, std::string>, bool> byWord_;
  std::map<int, bool> byConstants_;
};

/// Whether `name` is the pass's command-line name, or the one in its header.
bool isNamed(const Stage &stage, std::string_view name);

} // namespace irscope::bisection
