#include "replay/run/ptx/Toolkit.h"

#include "replay/run/ptx/PythonPackages.h"

#include <algorithm>
#include <cstdlib>

namespace irscope {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> toolkitFolders() {
  std::vector<fs::path> folders;
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char *folder = std::getenv(variable); folder && *folder)
      folders.emplace_back(folder);
  for (const fs::path &folder : foldersIn("PATH")) {
    std::error_code absent;
    if (const fs::path ptxas = fs::canonical(folder / "ptxas", absent); !absent)
      folders.push_back(ptxas.parent_path().parent_path());
  }
  folders.emplace_back("/usr/local/cuda");
  for (const fs::path &packages : ownPythonPackages())
    for (const char *wheel : {"nvidia/cu13", "nvidia/cuda_nvcc", "triton/backends/nvidia"})
      folders.push_back(packages / wheel);
  return folders;
}

/// `places` are where a toolkit may keep the file.
std::vector<fs::path> findInToolkits(std::initializer_list<const char *> places) {
  const char *root = std::getenv("CUDA_ROOT");
  std::vector<fs::path> found;
  for (const fs::path &folder : root && *root ? std::vector<fs::path>{root} : toolkitFolders())
    for (const char *place : places) {
      std::error_code ignored;
      const fs::path file = folder / place;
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
  return firstOf(findInToolkits({"nvvm/libdevice/libdevice.10.bc", "lib/libdevice.10.bc"}));
}

std::optional<fs::path> findPtxas() {
  return firstOf(findEveryPtxas());
}

std::vector<fs::path> findEveryPtxas() {
  return findInToolkits({"bin/ptxas", "bin/ptxas-blackwell"});
}

} // namespace irscope
