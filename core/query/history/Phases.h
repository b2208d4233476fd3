#pragma once

#include "core/query/history/History.h"

namespace irscope {

/// Consecutive stages over which the program stays much alike.
struct CompilePhase {
  /// Of the stages that were asked about; never empty.
  std::span<const int> stages;
  /// The commonest after its last stage, commonest first; for other IR than MLIR, its language.
  std::vector<std::string> dialects;
  /// The wrapper that ran most of it, or 0.
  int wrapper = 0;
};

/// Cuts `stages`, which rise, into at most 14 phases: where the compilation, the mix of dialects or
/// opcodes, or the kind of unit changes most. Passes that take turns on several units stay in one
/// phase, so threads make no difference. The phases point into `stages`.
Result<std::vector<CompilePhase>> findPhases(const Trace &trace, const History &history,
                                             std::span<const int> stages,
                                             const std::stop_token &stop = {});

} // namespace irscope
