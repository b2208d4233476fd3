#include "core/support/RecordedPrograms.h"

#include "core/support/CacheFolder.h"
#include "core/support/Hash.h"
#include "core/support/UserFolders.h"

#include <cstdlib>

#include <unistd.h>

namespace irscope {
namespace {

/// In the form that a CacheFolder asks for.
std::string entryName(std::string_view kind) {
  return fmt::format("{:016x}-{}", hashText(ownPython()), kind);
}

CacheFolder programFolder() {
  return {cacheFolder() / "programs", {}};
}

} // namespace

std::string ownPython() {
  const char *python = std::getenv("IRSCOPE_PYTHON");
  return python != nullptr ? python : "";
}

Result<void> rememberProgram(std::string_view kind, const std::string &program) {
  TRY(programFolder().prepare());
  return programFolder().keep(entryName(kind), program);
}

std::string recordedProgram(std::string_view kind) {
  const std::string program = programFolder().read(entryName(kind)).value_or("");
  return program.starts_with('/') && access(program.c_str(), X_OK) == 0 ? program : "";
}

} // namespace irscope
