#pragma once

#include "core/store/Trace.h"
#include "parser/Ingest.h"

namespace irscope {

/// Opens a trace, or a log by way of a trace in the user's cache folder, which is reused while the
/// log is unchanged. `-` is standard input.
Result<std::shared_ptr<const Trace>> openTrace(const std::filesystem::path &path,
                                               const IngestOptions &options = {});

} // namespace irscope
