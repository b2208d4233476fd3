#include "replay/compile/Dependencies.h"

#include "core/support/Hash.h"
#include "replay/compile/Toolkit.h"
#include "replay/compile/triton/TritonProcess.h"
#include "replay/compile/upstream/older/OlderTools.h"

#include <link.h>

namespace irscope {
namespace {

void addTriton(std::vector<std::string> &dependencies) {
  const std::string package = triton::findPackage();
  if (package.empty())
    return;
  dependencies.push_back(package);
  std::string settings;
  for (const std::string &setting : triton::findSettings()) {
    settings += setting + '\0';
    // A setting may name a library or a plug-in, whose contents then count too.
    std::error_code unreadable;
    if (const std::string value = setting.substr(setting.find('=') + 1);
        setting.substr(0, setting.find('=')).find("PATH") != std::string::npos &&
        std::filesystem::is_regular_file(value, unreadable))
      dependencies.push_back(value);
  }
  // Only a digest leaves this process, since the environment may hold secrets.
  const ContentHash digest = ContentHash::of(settings);
  dependencies.push_back(fmt::format("Triton settings {:016x}{:016x}", digest.high, digest.low));
}

} // namespace

std::vector<std::string> compilerDependencies() {
  std::vector<std::string> paths = older::installedPrograms();
  // The program itself is the object without a name.
  dl_iterate_phdr(
      [](dl_phdr_info *object, size_t /*size*/, void *list) {
        std::error_code unreadable;
        static_cast<std::vector<std::string> *>(list)->push_back(std::filesystem::canonical(
            *object->dlpi_name == '\0' ? "/proc/self/exe" : object->dlpi_name, unreadable));
        return 0;
      },
      &paths);
  paths.push_back(findLibdevice().value_or(""));
  addTriton(paths);
  std::erase(paths, "");
  return paths;
}

} // namespace irscope
