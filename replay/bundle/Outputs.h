#pragma once

#include "replay/bundle/Job.h"

#include <string>
#include <vector>

namespace irscope {

/// An argument after the run, or a result.
struct Output {
  /// `arg1`, `result0`.
  std::string name;
  Array value;
};

/// The name of an argument's Output and of its file: `arg1`.
std::string argumentName(size_t number);

/// Moves the arrays out of an outcome: the buffers in their order, then the results.
std::vector<Output> takeOutputs(Outcome &outcome);

} // namespace irscope
