#pragma once

#include "core/Result.h"
#include "core/store/TraceWriter.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <stop_token>

namespace irscope {

struct IngestOptions {
  /// Called on the ingesting thread, about once a megabyte. The total is 0 for a pipe.
  std::function<void(uint64_t bytesRead, uint64_t bytesTotal)> onProgress;
  /// A stop request ends the ingest with ErrorKind::Cancelled.
  std::stop_token stop;
};

/// Reads `log`, or standard input for `-`, into a trace. Whatever stood at `trace` stays whole
/// unless this succeeds. `stamp` is kept in the trace for a cache to check.
Result<void> ingest(const std::filesystem::path &log, const std::filesystem::path &trace,
                    const IngestOptions &options = {}, const std::string &stamp = {});

} // namespace irscope
