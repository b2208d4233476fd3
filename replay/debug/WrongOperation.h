#pragma once

#include "core/support/Result.h"
#include "replay/debug/Execution.h"

namespace irscope {

struct Slice;
class StageCode;

struct SuspectOperation {
  Execution execution;
  /// What the earlier stage computed in its place; empty where it has no such operation.
  std::string expected;
};

/// Where a stage first goes wrong.
struct WrongOperation {
  int stage = 0;
  /// The likeliest first; from one to three.
  std::vector<SuspectOperation> suspects;
  /// The first is far likelier than any other.
  bool isSure = false;
  /// The output element that was followed, such as `arg0[6]`; empty for a fault or printed text.
  std::string element;
  /// The condition by which a thread did not store that element, though it had its address.
  std::optional<Execution> guard;
};

/// `good` and `bad` are slices of one criterion, in the last stage that is right and in `code`.
/// `earlierText` is the former's module. None where no line of `code` can be told from the others.
std::optional<WrongOperation> findWrongOperation(const Slice &good, const Slice &bad,
                                                 std::string_view earlierText,
                                                 const StageCode &code);

} // namespace irscope
