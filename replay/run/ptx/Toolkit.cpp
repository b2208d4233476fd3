#include "replay/run/ptx/Toolkit.h"

#include <algorithm>
#include <cstdlib>
#include <sstream>

namespace irscope {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> toolkitFolders() {
  if (const char *root = std::getenv("CUDA_ROOT"); root && *root)
    return {root};
  std::vector<fs::path> folders;
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char *folder = std::getenv(variable); folder && *folder)
      folders.emplace_back(folder);
  const char *path = std::getenv("PATH");
  std::istringstream programFolders(path ? path : "");
  for (std::string folder; std::getline(programFolders, folder, ':');) {
    std::error_code absent;
    // A relative one would be beside the log.
    if (const fs::path ptxas = fs::canonical(fs::path(folder) / "ptxas", absent);
        !absent && folder.starts_with('/'))
      folders.push_back(ptxas.parent_path().parent_path());
  }
  folders.emplace_back("/usr/local/cuda");
  return folders;
}

std::vector<fs::path> findInToolkits(const fs::path &relative) {
  std::vector<fs::path> found;
  for (const fs::path &folder : toolkitFolders()) {
    std::error_code ignored;
    const fs::path file = folder / relative;
    if (fs::is_regular_file(file, ignored) &&
        std::ranges::none_of(
            found, [&](const fs::path &each) { return fs::equivalent(each, file, ignored); }))
      found.push_back(file);
  }
  return found;
}

std::optional<fs::path> firstOf(const std::vector<fs::path> &files) {
  return files.empty() ? std::nullopt : std::optional(files.front());
}

} // namespace

std::optional<fs::path> findLibdevice() {
  return firstOf(findInToolkits("nvvm/libdevice/libdevice.10.bc"));
}

std::optional<fs::path> findPtxas() {
  return firstOf(findEveryPtxas());
}

std::vector<fs::path> findEveryPtxas() {
  return findInToolkits("bin/ptxas");
}

} // namespace irscope
