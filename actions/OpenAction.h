#pragma once

#include "actions/Destination.h"
#include "actions/LoadedLog.h"
#include "actions/Status.h"

namespace irscope {

struct OpenRequest {
  /// A trace, a log, a folder of dumps, or `-` for standard input.
  std::filesystem::path path;
  /// The IR that the compiler started from, which becomes stage 0; or empty.
  std::filesystem::path input;
  /// Holds irscope-compile, which prints the input as a dump would. Empty for the folder of the
  /// running program.
  std::filesystem::path programFolder;
  /// Called on the reading thread. The total is 0 for a pipe.
  std::function<void(uint64_t bytesRead, uint64_t bytesTotal)> onProgress;
};

/// A log is read by way of the user's cache. The caveats are the first of the trace's warnings.
Result<Answer<LoadedLog>> openLog(const OpenRequest &request, const std::stop_token &stop = {});

/// A trace of about the first `bytes` of a log, to show while openLog() reads it all. Its verdicts
/// may yet change. Null where that would gain nothing, or the start cannot be read alone.
std::shared_ptr<const Trace> previewLog(const OpenRequest &request, uint64_t bytes,
                                        const std::stop_token &stop = {});

struct IngestedLog {
  std::filesystem::path file;
  LoadedLog log;
};

/// Saves the log's trace. Only a trace or an empty file is replaced.
Result<Answer<IngestedLog>> ingestLog(const OpenRequest &request, const Destination &destination,
                                      const std::stop_token &stop = {});
std::string toJson(const IngestedLog &ingested);

} // namespace irscope
