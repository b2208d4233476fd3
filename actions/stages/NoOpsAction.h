#pragma once

#include "actions/Status.h"
#include "core/query/history/PassTotals.h"
#include "core/trace/Trace.h"

namespace irscope {

struct NoOpsReport {
  /// Those with the most no-ops first.
  std::vector<PassTotals> passes;
};

Answer<NoOpsReport> countNoOps(const Trace &trace);
std::string toJson(const NoOpsReport &report);
/// A heading, and a row for each pass.
std::string toCsv(const NoOpsReport &report);

/// How many runs and passes did nothing, in a sentence.
std::string describeNoOps(const NoOpsReport &report);

} // namespace irscope
