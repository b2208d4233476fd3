#pragma once

#include "actions/LoadedLog.h"
#include "actions/replay/BisectAction.h"

namespace irscope {

/// One page on a bisection, to attach to a bug report: what the terminal shows, and then the input,
/// the reproducer and the versions. It holds no element of the user's files or recorded tensors but
/// those that the answer quotes. A part that cannot be made gives its reason instead. It compiles
/// one stage, and fails only with Cancelled.
Result<std::string> makeBugReport(const LoadedLog &log, const BisectReport &report,
                                  const TraceNames &names, const std::stop_token &stop = {});

} // namespace irscope
