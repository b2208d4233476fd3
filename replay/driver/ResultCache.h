#pragma once

#include "core/support/CacheFolder.h"

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

/// Keeps the workers' answers on disk, one file for each question. It is only ever a shortcut: what
/// cannot be read or written counts as absent. Any thread, and any number of processes, may use one
/// folder at once.
class ResultCache {
public:
  struct Limits {
    /// One answer may take an eighth of this.
    uint64_t bytes = uint64_t{1} << 30;
    size_t answers = 20'000;
  };

  /// Answers are served only while the files and folders in `code` stay as they are.
  ResultCache(std::filesystem::path folder, const std::vector<std::string> &code, Limits limits);
  /// Removes the answers that were used longest ago, down to the limits.
  ~ResultCache();

  std::optional<std::string> find(const std::vector<std::string_view> &question);
  void keep(const std::vector<std::string_view> &question, std::string_view answer);

  int foundCount() const { return foundCount_; }

private:
  std::string nameOf(const std::vector<std::string_view> &question) const;
  void trim();

  const CacheFolder folder_;
  /// False where the folder cannot be made, or made private.
  const bool usable_;
  const Limits limits_;
  std::string stamp_;
  std::atomic<uint64_t> untrimmedBytes_ = 0;
  std::atomic<int> foundCount_ = 0;
};

} // namespace irscope
