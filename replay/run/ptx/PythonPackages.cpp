#include "replay/run/ptx/PythonPackages.h"

#include <cstdlib>
#include <sstream>

namespace irscope {

std::vector<std::filesystem::path> ownPythonPackages() {
  return foldersIn("IRSCOPE_PACKAGES");
}

std::vector<std::filesystem::path> foldersIn(const char *variable) {
  const char *value = std::getenv(variable);
  std::istringstream list(value != nullptr ? value : "");
  std::vector<std::filesystem::path> folders;
  for (std::string folder; std::getline(list, folder, ':');)
    if (folder.starts_with('/'))
      folders.emplace_back(folder);
  return folders;
}

} // namespace irscope
