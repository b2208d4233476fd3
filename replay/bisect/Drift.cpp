#include "replay/bisect/Drift.h"

#include <algorithm>

namespace irscope::bisection {

std::optional<Drift> findDrift(const Evidence &evidence) {
  std::optional<Drift> drift;
  int lastIdentical = evidence.indexAt(*evidence.reference);
  for (size_t position = *evidence.reference; position <= evidence.findings.end; ++position) {
    if (!evidence.isOk(position))
      continue;
    const int index = evidence.indexAt(position);
    const std::optional<Deviation> &deviation = evidence.trials[position]->deviation;
    if (!deviation) {
      lastIdentical = index;
      continue;
    }
    if (!drift)
      drift = {lastIdentical, index, *deviation, index};
    Deviation &most = drift->deviation;
    if (deviation->largestError > most.largestError) {
      most.largestError = deviation->largestError;
      drift->largestAt = index;
    }
    most.largestRelativeError =
        std::max(most.largestRelativeError, deviation->largestRelativeError);
    most.largestUlps = std::max(most.largestUlps, deviation->largestUlps);
  }
  return drift;
}

} // namespace irscope::bisection
