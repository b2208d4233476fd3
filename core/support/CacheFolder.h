#pragma once

#include "core/support/Result.h"

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string_view>
#include <vector>

namespace irscope {

/// A folder of files that can be made again: private to the user, bounded in size, and checked
/// before each use. An entry is its contents, then the paths of its sources and a checksum. Names
/// start with 16 hexadecimal digits; other files are left alone.
///
/// Any thread, and any number of processes, may use one folder at once.
class CacheFolder {
public:
  using Path = std::filesystem::path;
  using Fill = std::function<Result<void>(const Path &)>;

  struct Limits {
    uint64_t bytes = 0;
    size_t entries = 0;
  };

  CacheFolder(Path folder, Limits limits) : folder_(std::move(folder)), limits_(limits) {}

  /// Makes the folder, and closes it to other users. Fails with Environment.
  Result<void> prepare() const;
  /// The latter alone, for a folder that need not exist.
  static Result<void> closeToOthers(const Path &folder);

  /// Both count as a use, and give nothing for an entry that is absent or damaged. The file of
  /// find() goes on after the contents.
  std::optional<Path> find(const std::string &name) const;
  std::optional<std::string> read(const std::string &name) const;

  Result<void> keep(const std::string &name, std::string_view contents) const;
  /// `fill` writes the contents to the file that it is given. `sources` are absolute.
  Result<Path> keep(const std::string &name, const std::vector<Path> &sources,
                    const Fill &fill) const;
  /// Lends an empty file, which goes once `use` returns.
  Result<void> lend(const Fill &use) const;

  /// Removes the entries that were used longest ago, down to the limits, but never the latest.
  void trim() const;
  /// Removes the entries that have lost a source, or do not say what their sources are.
  void forgetOrphans() const;

private:
  Path folder_;
  Limits limits_;
};

} // namespace irscope
