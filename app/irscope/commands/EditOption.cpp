#include "app/irscope/commands/EditOption.h"

#include "core/support/Files.h"
#include "parser/EditedModule.h"

namespace irscope {

Result<ReplayModule> readEditedStage(const Trace &trace, const CompileRequest &request,
                                     const std::filesystem::path &file) {
  return editedModule(trace, request.stage, request.side, request.entry, TRY(readFile(file)),
                      "--edit " + file.string());
}

} // namespace irscope
