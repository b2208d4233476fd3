#pragma once

#include "replay/bundle/Slice.h"

#include <map>
#include <optional>

namespace irscope {

/// How likely a line of the later stage is to be the first that went wrong.
struct Suspicion {
  /// Only ratios between lines mean anything.
  double score = 0;
  /// Its execution that is most to blame.
  uint32_t step = Slice::none;
  /// What the earlier stage computed in that one's place, where it has such a step.
  std::optional<Slice::Value> expected;
  /// The earlier stage got that from the very same operands, and not by chance.
  bool hasRightOperands = false;
};

/// Compares the slices of one criterion in a stage that is right and one that is not, by values and
/// not by names. Gives each line of the latter that ran. docs/internals/operation-search.md has the
/// method.
std::map<uint32_t, Suspicion> weighLines(const Slice &good, const Slice &bad);

} // namespace irscope
