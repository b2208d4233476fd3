#pragma once

#include "core/support/Result.h"

#include <cstdint>
#include <filesystem>
#include <string_view>

namespace irscope {

/// Receives the files of a log, in order and unpacked.
class SourceSink {
public:
  virtual ~SourceSink() = default;

  /// `folder` is the subfolder that holds the file, in a folder of dumps; else empty.
  virtual Result<void> beginFile(std::string_view folder) = 0;
  virtual Result<void> onBytes(std::string_view bytes) = 0;
  virtual Result<void> endFile() = 0;
  /// The rest of a file cannot be read, though its start could.
  virtual void onDamage(std::string_view message) = 0;
  /// In bytes as they are stored. The total is 0 for a pipe.
  virtual Result<void> onProgress(uint64_t bytesRead, uint64_t bytesTotal) = 0;
};

/// Reads a file, a folder, or standard input for `-`. A file may be compressed, or a zip or tar
/// archive.
Result<void> readLog(const std::filesystem::path &log, SourceSink &sink);

/// What messages call a log.
std::string nameOfLog(const std::filesystem::path &log);

} // namespace irscope
