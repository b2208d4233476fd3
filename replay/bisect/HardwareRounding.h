#pragma once

#include "replay/bisect/OutputOracle.h"

namespace irscope::bisection {

/// A stage's code, and a way to run it on the emulator. That gives none where it does not end well.
struct Emulated {
  const Bundle &bundle;
  std::function<Result<std::optional<Observed>>(const RunControl &)> run;
};

/// Whether the way in which a GPU rounds explains why a stage gave `actual` and not `wanted`.
/// `reference` gave `wanted`, and is null where no replay did.
Result<Excuse> excuseByHardware(const Observed &wanted, const Emulated *reference,
                                const Observed &actual, const Emulated &stage, bool ranOnGpu,
                                OutputOracle &oracle);

} // namespace irscope::bisection
