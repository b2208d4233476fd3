#include "core/support/UserFolders.h"

#include "core/support/CacheFolder.h"
#include "core/support/Files.h"

#include <QStandardPaths>

namespace irscope {
namespace {

std::filesystem::path ownFolderIn(QStandardPaths::StandardLocation location) {
  return std::filesystem::path(QStandardPaths::writableLocation(location).toStdString()) /
         "irscope";
}

} // namespace

std::filesystem::path cacheFolder() {
  std::filesystem::path folder = ownFolderIn(QStandardPaths::GenericCacheLocation);
  // Where this fails, CacheFolder::prepare() says so for the cache that is used.
  for (const std::filesystem::path &each : {folder, folder / "traces", folder / "replays"})
    std::ignore = CacheFolder::closeToOthers(each);
  return folder;
}

std::string userWrappers() {
  return readFile(ownFolderIn(QStandardPaths::GenericConfigLocation) / "wrappers").value_or("");
}

} // namespace irscope
