#pragma once

#include <filesystem>
#include <optional>
#include <string_view>

namespace irscope::test {

/// A path within the checkout.
std::filesystem::path sourcePath(std::string_view relative);

/// A path within the build folder: `bin/irscope`.
std::filesystem::path buildPath(std::string_view relative);

/// A log from the folder that IRSCOPE_REAL_LOGS names, where there is one.
std::optional<std::filesystem::path> realLog(std::string_view name);

/// What a test that lacks its real log says when it skips.
inline constexpr const char *noRealLogs = "IRSCOPE_REAL_LOGS does not name the folder of real logs";

/// A new folder, removed with all its contents at the end of the scope.
class ScratchFolder {
public:
  ScratchFolder();
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;

  const std::filesystem::path &path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }
  /// Writes a file in the folder and gives its path.
  std::filesystem::path write(std::string_view name, std::string_view bytes) const;

private:
  std::filesystem::path path_;
};

} // namespace irscope::test
