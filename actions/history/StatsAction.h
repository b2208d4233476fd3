#pragma once

#include "actions/LoadedLog.h"
#include "actions/Status.h"
#include "core/query/history/OpCounts.h"

namespace irscope {

struct StatsRequest {
  /// None for every stage from 1.
  std::optional<int> stage;
  /// Leaves out the stages that change no count.
  bool onlyChanges = false;
  /// Gives each stage's counts in the place of its mix. In a long log they take much memory.
  bool inFull = false;
};

struct StageStats {
  int stage = 0;
  /// The operations in its compilation, and how many of them it added. Those that its dump is only
  /// the first to show are no change.
  int total = 0;
  int change = 0;
  /// The commonest dialects; for LLVM, which has none, the commonest opcodes.
  std::string mix;
  /// Stages that change no count share their neighbour's.
  std::shared_ptr<const OpCounts> before;
  std::shared_ptr<const OpCounts> after;
};

Result<Answer<std::vector<StageStats>>>
countStages(const LoadedLog &log, const StatsRequest &request, const std::stop_token &stop = {});

// These two need the counts in full.

std::string toJson(const Trace &trace, const std::vector<StageStats> &stages);

struct OperationCount {
  std::string name;
  int count = 0;
  int change = 0;
};

/// Every operation that either side of the stage has, the commonest first.
std::vector<OperationCount> operationsOf(const StageStats &stats);

} // namespace irscope
