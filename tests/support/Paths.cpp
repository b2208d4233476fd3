#include "tests/support/Paths.h"

#include "core/support/Files.h"

#include <cstdlib>
#include <stdexcept>

namespace irscope::test {
namespace {

/// Keeps every test, and the programs that it starts, out of the user's own cache.
const ScratchFolder cacheFolder;
const int cacheRedirected = setenv("XDG_CACHE_HOME", cacheFolder.path().c_str(), 1);

} // namespace

std::filesystem::path sourcePath(std::string_view relative) {
  return std::filesystem::path(SOURCE_DIR) / relative;
}

std::filesystem::path buildPath(std::string_view relative) {
  return std::filesystem::path(BINARY_DIR) / relative;
}

std::optional<std::filesystem::path> realLog(std::string_view name) {
  const char *folder = std::getenv("IRSCOPE_REAL_LOGS");
  if (folder == nullptr)
    return std::nullopt;
  return std::filesystem::path(folder) / name;
}

ScratchFolder::ScratchFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "irscope-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw std::runtime_error("cannot create " + pattern);
  path_ = pattern;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::filesystem::path ScratchFolder::write(std::string_view name, std::string_view bytes) const {
  if (const Result<void> written = writeFile(path_ / name, bytes); !written)
    throw std::runtime_error(written.error().message);
  return path_ / name;
}

} // namespace irscope::test
