#include "report/LogFile.h"

#include <cstring>
#include <fstream>

namespace irscope {

Result<void> writeLog(const Trace &trace, const std::filesystem::path &path) {
  std::ofstream file(path, std::ios::binary);
  TRY(trace.exportLog([&](std::string_view bytes) { file << bytes; }));
  if (!file.flush())
    return fail(ErrorKind::Environment, "{}: cannot write: {}", path.string(),
                std::strerror(errno));
  return {};
}

} // namespace irscope
