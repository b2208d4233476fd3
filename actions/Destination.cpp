#include "actions/Destination.h"

#include "core/support/OutputFiles.h"

namespace irscope {

Result<void> checkDestination(const Destination &destination) {
  return OutputFiles(destination.inputs).check(destination.path);
}

Result<void> saveText(const Destination &destination, std::string_view text) {
  OutputFiles files(destination.inputs);
  TRY(files.add(destination.path, text));
  return files.commit();
}

} // namespace irscope
