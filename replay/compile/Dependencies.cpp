#include "replay/compile/Dependencies.h"

#include "replay/compile/FrontEnds.h"
#include "replay/run/ptx/Toolkit.h"

#include <link.h>

namespace irscope {

std::vector<std::string> compilerDependencies() {
  std::vector<std::string> paths;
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
  for (const FrontEnd *frontEnd : allFrontEnds())
    if (frontEnd->findDependencies != nullptr)
      std::ranges::move(frontEnd->findDependencies(), std::back_inserter(paths));
  std::erase(paths, "");
  return paths;
}

} // namespace irscope
