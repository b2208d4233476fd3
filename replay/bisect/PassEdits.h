#pragma once

#include "core/support/Caveat.h"
#include "core/trace/Trace.h"

#include <map>

namespace irscope {
class ConstantHistory;
} // namespace irscope

namespace irscope::bisection {

/// Tells from a pass's diff whether it edits what a replay dropped, redid or made up. Where the log
/// shows no diff, it may have. Each diff is made once. Not thread-safe.
class PassEdits {
public:
  /// Both must outlive it.
  PassEdits(const Trace &trace, ConstantHistory &constants)
      : trace_(trace), constants_(constants) {}

  /// The first of a replay's caveats that keeps it from showing the pass's work; null for none.
  const Caveat *hiddenBy(const Stage &stage, const Caveats &caveats);

  /// Whether the program has constants whose data no dump shows, made up or restored.
  bool hasElidedConstants(const Stage &stage);

  /// Whether it makes or reorders those. Then even equal results do not clear it.
  bool rearrangesElidedConstants(const Stage &stage);

  /// Whether it changes such a constant, a parameter, or a use of either. Then it may have changed
  /// the data too, and other results do not blame it.
  bool touchesElidedConstants(const Stage &stage);

private:
  bool changesLineWith(const Stage &stage, const std::string &word);

  const Trace &trace_;
  ConstantHistory &constants_;
  /// Those of the stage that was last asked about, joined; none where the log shows no diff.
  std::pair<int, std::optional<std::string>> changedLines_;
  std::map<std::pair<int, std::string>, bool> byWord_;
  std::map<int, bool> byConstants_;
};

/// Whether `name` is the pass's command-line name, or the one in its header.
bool isNamed(const Stage &stage, std::string_view name);

} // namespace irscope::bisection
