#pragma once

#include "replay/bisect/EntryCode.h"
#include "replay/bisect/ProbeLog.h"
#include "replay/bisect/inputs/FirstInput.h"

namespace irscope::bisection {

/// The first input of an entry that has no recorded launch.
struct StartingInput {
  InputSpace space;
  FirstInput first;
};

struct InputPolicy {
  /// Applies the request's arguments and expected values.
  bool withUserValues = false;
  /// See BisectRequest.
  double searchSeconds = 0;
  /// For a recorded launch or a piece; see InputFacts.
  bool startsAtEnds = false;
  /// Where it has been found already, for the same code and user's values; else null.
  const StartingInput *start = nullptr;
};

/// Fails as bisectEntry() does.
Result<StartingInput> findStartingInput(EntryCode &code, const StageSpan &compilation,
                                        const Entry &entry, bool withUserValues);

/// Bisects an entry on each of the compilation's launches, or else on an input that works. If that
/// blames no pass, looks for an input that tells the two ends apart, and bisects on that. Fails
/// with BadInput where the user's values do not fit, or where more are needed.
Result<ProbeLog> bisectEntry(EntryCode &code, const StageSpan &compilation, const Entry &entry,
                             const InputPolicy &policy);

} // namespace irscope::bisection
