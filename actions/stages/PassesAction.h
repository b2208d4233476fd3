#pragma once

#include "actions/LoadedLog.h"
#include "actions/Status.h"
#include "actions/stages/LogOutline.h"
#include "actions/stages/StageFilter.h"

namespace irscope {

struct PassesRequest {
  StageFilter filter;
  /// Also sums up the stages that the filter leaves.
  bool outlines = false;
  /// They take time to read, and no filter changes them.
  bool withDiagnostics = true;
};

struct PassesReport {
  StageSelection selection;
  std::optional<LogOutline> outline;
  std::vector<Diagnostic> diagnostics;
};

/// The caveats are the selection's hints.
Result<Answer<PassesReport>> listPasses(const LoadedLog &log, const PassesRequest &request,
                                        const std::stop_token &stop = {});
std::string toJson(const Trace &trace, const PassesReport &report);

/// A line for each of the commonest reasons for an unknown verdict, with its stages.
std::string describeUnknowns(const Trace &trace, const PassesReport &report);
/// A line for each error and crash.
std::string describeErrors(const PassesReport &report);

} // namespace irscope
