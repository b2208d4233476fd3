#include "replay/compile/Toolkit.h"

#include <llvm/Support/Program.h>

#include <cstdlib>
#include <vector>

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
  if (const auto ptxas = llvm::sys::findProgramByName("ptxas")) {
    std::error_code ignored;
    folders.push_back(fs::canonical(*ptxas, ignored).parent_path().parent_path());
  }
  folders.emplace_back("/usr/local/cuda");
  return folders;
}

std::optional<fs::path> findInToolkit(const fs::path &relative) {
  for (const fs::path &folder : toolkitFolders())
    if (std::error_code ignored; fs::is_regular_file(folder / relative, ignored))
      return folder / relative;
  return std::nullopt;
}

} // namespace

std::optional<fs::path> findLibdevice() {
  return findInToolkit("nvvm/libdevice/libdevice.10.bc");
}

std::optional<fs::path> findPtxas() {
  return findInToolkit("bin/ptxas");
}

} // namespace irscope
