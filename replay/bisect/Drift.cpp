#include "replay/bisect/Drift.h"

#include <algorithm>

namespace irscope::bisection {

std::optional<Drift> findDrift(const ProbeLog &probes) {
  std::optional<Drift> drift;
  int lastIdentical = probes.indexAt(*probes.reference);
  for (size_t position = *probes.reference; position <= probes.searched.end; ++position) {
    if (!probes.isOk(position))
      continue;
    const int index = probes.indexAt(position);
    const std::optional<Deviation> &deviation = probes.results[position]->deviation;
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
