#include "replay/compile/Dependencies.h"

#include "replay/compile/Toolkit.h"
#include "replay/compile/older/OlderTools.h"
#include "replay/compile/triton/TritonProcess.h"

#include <link.h>

namespace irscope {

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
  paths.push_back(triton::findPackage());
  std::erase(paths, "");
  return paths;
}

} // namespace irscope
