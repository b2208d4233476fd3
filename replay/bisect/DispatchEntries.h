#pragma once

#include "replay/bisect/CachedExecutor.h"
#include "replay/bisect/StageSpan.h"

namespace irscope::bisection {

/// A piece of a program that its compiler lowers apart from the rest.
struct DispatchEntry {
  Entry entry;
  /// Up to the last stage that may have changed it.
  StageSpan span;
  /// Those that ran on its executable alone.
  std::vector<int> ownStages;
};

struct DispatchEntries {
  /// The first stage at which they have their bindings.
  int stage = 0;
  /// In the order in which they are lowered.
  std::vector<DispatchEntry> all;
};

/// Empty where the compilation has none, or where they cannot be read.
Result<DispatchEntries> findDispatchEntries(const CachedExecutor &executor,
                                            const StageSpan &compilation);

} // namespace irscope::bisection
