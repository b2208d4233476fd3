#pragma once

#include "replay/bisect/StageSpan.h"

namespace irscope::bisection {

/// What came of one entry.
struct EntryAnswer {
  EntryBisection bisection;
  Entry entry;
  /// The last stage that ran.
  int end = 0;
  /// What kept it from starting.
  std::optional<Error> refusal;
  /// It is of a nested compile, and so one more piece of the outer program.
  bool isNested = false;
};

/// Weighs the answers of all entries, of which there is at least one. The device and the counts are
/// left empty.
Bisection combine(const Trace &trace, std::vector<EntryAnswer> answers, bool byTime);

/// Carries an answer on with that of a bisection that starts at one of its stages.
void continueWith(const Trace &trace, EntryBisection &answer, EntryBisection rest);

} // namespace irscope::bisection
