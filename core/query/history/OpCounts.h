#pragma once

#include "core/query/history/History.h"

#include <map>

namespace irscope {

/// The operations in a program, as far as the log has shown it. No count is 0.
struct OpCounts {
  int total = 0;
  /// `arith.addf`; for LLVM, the opcode.
  std::map<std::string, int> operations;
  /// `arith`; for any other language than MLIR, its name.
  std::map<std::string, int> dialects;
  /// Those of `operations` that this stage's dump is the first to show. They are not its doing.
  std::map<std::string, int> firstShown;
};

/// Visits each stage from 1, with the counts of its whole compilation after it. What LLVM's loop
/// passes do is counted at their function's next dump. It lexes every distinct unit once.
/// `counted` says of each symbol whether it counts; empty for all.
Result<void> countOperations(const Trace &trace, const History &history,
                             const std::function<void(const Stage &, const OpCounts &)> &visit,
                             const std::stop_token &stop = {},
                             const std::vector<bool> &counted = {});

} // namespace irscope
