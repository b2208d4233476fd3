#pragma once

#include "core/support/Result.h"

#include <sys/types.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <string_view>
#include <vector>

namespace irscope {

/// Writes files, all of them or none, and never over an input. Each goes to a hidden draft beside
/// its place, which commit() renames and the destructor removes. A symbolic link is followed and
/// stays. What cannot be replaced, such as a pipe or `/dev/stdout`, is written at once.
///
/// A refusal fails with BadInput, and a failed write with Environment. Not thread-safe. It needs
/// only the C library, for irscope-run.
class OutputFiles {
public:
  using Path = std::filesystem::path;
  using Sink = std::function<void(std::string_view)>;
  enum class Access { Usual, OwnerOnly };

  /// How the name of every draft starts.
  static constexpr std::string_view draftPrefix = ".irscope-";

  /// `inputs` are the files and folders being read; `-` is standard input.
  explicit OutputFiles(std::vector<Path> inputs = {}, Access access = Access::Usual);
  ~OutputFiles();
  OutputFiles(const OutputFiles &) = delete;
  OutputFiles &operator=(const OutputFiles &) = delete;

  /// Fails where `path` is an input under any name, or lies in one. The calls below do so too; this
  /// one is for before long work.
  Result<void> check(const Path &path);

  /// Makes the folder and those above it. Without a commit, they go again.
  Result<void> addFolder(const Path &folder);
  Result<void> add(const Path &path, std::string_view bytes);
  /// For more bytes than should be held in memory.
  Result<void> addStream(const Path &path,
                         const std::function<Result<void>(const Sink &)> &produce);
  /// For a library that opens the file itself: `fill` gets the absolute path of an empty draft.
  Result<void> addByName(const Path &path, const std::function<Result<void>(const Path &)> &fill);

  Result<void> commit();

private:
  class Descriptor;
  struct Draft {
    Path file;
    Path place;
    bool replaces = false;
  };

  Result<Descriptor> open(const Path &path);
  const std::set<std::pair<dev_t, ino_t>> &inputFiles();

  std::vector<Path> inputs_;
  Access access_;
  std::optional<std::set<std::pair<dev_t, ino_t>>> inputFiles_;
  std::vector<Draft> drafts_;
  /// From the outermost.
  std::vector<Path> madeFolders_;
};

/// From here on, a limit on the size of files fails a write, and does not end the process with
/// drafts lying about. OutputFiles calls it.
void surviveFileSizeLimit();

/// Whether writing to `path` writes to what standard output does, so that nothing else should.
bool isStandardOutput(const std::filesystem::path &path);

} // namespace irscope
