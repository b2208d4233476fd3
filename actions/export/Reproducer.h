#pragma once

#include "actions/export/PassRuns.h"

namespace irscope {

struct Reproducer {
  /// What the stage's pass needs of its input, under a `RUN:` comment with the command.
  std::string text;
  PassCommand command;
};

/// Fails with Unsupported where the log does not show the stage's input, or does not name its pass.
Result<Reproducer> makeReproducer(const Trace &trace, const PassRuns &runs, int stage);

} // namespace irscope
