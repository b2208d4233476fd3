#pragma once

#include "core/Result.h"
#include "core/store/Trace.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>

namespace irscope {

struct IngestOptions {
  /// Called on the ingesting thread, about once a megabyte. The total is 0 for a pipe.
  std::function<void(uint64_t bytesRead, uint64_t bytesTotal)> onProgress;
  /// A stop request ends the ingest with ErrorKind::Cancelled.
  std::stop_token stop;
};

/// Opens a trace, or a log by way of a trace in the user's cache folder, which is reused while the
/// log is unchanged. `-` is standard input.
Result<std::shared_ptr<const Trace>> openTrace(const std::filesystem::path &path,
                                               const IngestOptions &options = {});

} // namespace irscope
