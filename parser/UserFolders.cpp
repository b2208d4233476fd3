#include "parser/UserFolders.h"

#include "core/Files.h"

#include <QStandardPaths>

namespace irscope {
namespace {

std::filesystem::path ownFolderIn(QStandardPaths::StandardLocation location) {
  return std::filesystem::path(QStandardPaths::writableLocation(location).toStdString()) /
         "irscope";
}

} // namespace

std::filesystem::path cacheFolder() {
  return ownFolderIn(QStandardPaths::GenericCacheLocation);
}

std::string userWrappers() {
  return readFile(ownFolderIn(QStandardPaths::GenericConfigLocation) / "wrappers").value_or("");
}

} // namespace irscope
