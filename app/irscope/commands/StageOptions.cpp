#include "app/irscope/commands/StageOptions.h"

#include "core/support/ShellWords.h"

#include <algorithm>

namespace irscope {

std::vector<Option> StageOptions::options() {
  std::vector<Option> all = optionsForAllStages();
  all.insert(all.begin() + 1,
             {{"N", &request.stage, "The stage, from 1", /*required=*/true},
              {"--before", &before, "Take the stage's input instead of its result"}});
  return all;
}

std::vector<Option> StageOptions::optionsForAllStages() {
  return {
      trace.option(),
      {"--entry", &request.entry, "The function, kernel or dispatch, where there are several"},
      {"--arch", &request.architecture, "The target, as in sm_80 (default: the lowest possible)"},
      {"--front-end", &frontEnd, "A command that turns a stage into upstream MLIR, LLVM IR or PTX"},
      {"--parameters", &request.parameterFiles,
       "[SCOPE=]FILE: an .irpa or .safetensors file with the program's parameters"},
      {"--timeout", &request.timeoutSeconds, "Seconds allowed for one run (default: 60)"},
      {"--memory", &memoryMiB, "MiB allowed for one run (default: half of the machine's)"},
      trace.inputOption(),
      {"--json", &json, "Print JSON"},
  };
}

Result<CompileRequest> StageOptions::checkedRequest() const {
  if (!(request.timeoutSeconds > 0))
    return fail(ErrorKind::BadInput, "--timeout {}: expected a number of seconds above 0",
                request.timeoutSeconds);
  CompileRequest checked = request;
  checked.side = before ? Side::Before : Side::After;
  checked.memoryLimitBytes = std::min(memoryMiB, UINT64_MAX >> 20) << 20;
  checked.frontEnd = TRY(splitCommand("--front-end", frontEnd));
  return checked;
}

} // namespace irscope
