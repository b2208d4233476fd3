#pragma once

#include "core/trace/Trace.h"
#include "parser/Ingest.h"

namespace irscope {

/// Opens a trace, or a log by way of a trace in the user's cache folder, which is reused while the
/// log is unchanged and the trace is whole. `-` is standard input. Each call also drops the cached
/// traces of logs that are gone.
Result<std::shared_ptr<const Trace>> openTrace(const std::filesystem::path &path,
                                               const IngestOptions &options = {});

/// A trace of only the first `options.firstBytes` of a log, to show while openTrace() reads it all.
/// Its verdicts may yet change. Null where that would gain nothing, or cannot be done: for a trace,
/// a log in the cache, a small one, or a pipe.
Result<std::shared_ptr<const Trace>> previewTrace(const std::filesystem::path &path,
                                                  const IngestOptions &options);

} // namespace irscope
