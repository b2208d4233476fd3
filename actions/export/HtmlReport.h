#pragma once

#include "core/query/history/History.h"

namespace irscope {

/// One page that needs no other file and runs no script: the failure, the stages, what each
/// changed, and the passes that did nothing. Past about 8 MiB it leaves out further diffs, and says
/// so.
Result<std::string> makeHtmlReport(const Trace &trace, const History &history,
                                   const std::stop_token &stop = {});

} // namespace irscope
