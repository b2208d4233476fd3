#pragma once

#include "replay/bundle/Compare.h"
#include "replay/driver/Replay.h"

namespace irscope {

struct OutputComparison {
  std::string name;
  ArrayComparison arrays;
};

/// How two replays of one entry, on the same inputs, agree.
struct Comparison {
  /// The worst of the outputs and the printed text. None where the replays show nothing: one did
  /// not end `ok`, or there is no output.
  std::optional<Agreement> agreement;
  /// Why there is none, or else the first difference.
  std::string reason;
  std::vector<OutputComparison> outputs;
  Agreement printed = Agreement::Identical;
};

Comparison compareReplays(const Replay &expected, const Replay &actual);

} // namespace irscope
