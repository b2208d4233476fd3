#pragma once

#include "actions/LoadedLog.h"
#include "actions/Status.h"
#include "core/query/history/Divergence.h"

namespace irscope {

struct CompareReport {
  Divergences wanted = Divergences::First;
  CompileComparison comparison;
  /// For each log, the stages that have no partner, and how many compilations it has.
  Both<std::vector<int>> unpaired;
  Both<int> compilations{};
};

/// A Finding where the compiles diverge. Otherwise it is Incomplete where some IR could not be
/// compared, and Qualified where one log has more compilations.
Result<Answer<CompareReport>> compareLogs(const LoadedLog &a, const LoadedLog &b,
                                          Divergences wanted, const std::stop_token &stop = {});

/// Each hunk has `context` unchanged rows around its changes.
std::string toJson(const CompareReport &report, int context);

} // namespace irscope
