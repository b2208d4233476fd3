#include "replay/run/ptx/PtxInterface.h"

#include "replay/run/ptx/Syntax.h"

#include <algorithm>

namespace irscope {

Result<PtxInterface> readPtxInterface(std::string_view ptx) {
  const ptx::Module module = TRY(ptx::parseModule(ptx, ptx::Bodies::LeaveEmpty));

  PtxInterface interface{.target = std::string(module.target),
                         .architecture = static_cast<int>(module.architecture)};
  if (module.architecture == 0)
    return fail(ErrorKind::Unsupported, "the PTX target `{}` names no architecture", module.target);

  for (const ptx::Function &function : module.functions) {
    if (!function.body) {
      if (std::ranges::count(module.aliases, function.name, &ptx::Alias::name) == 0)
        interface.externalFunctions.emplace_back(function.name);
    } else if (function.isKernel) {
      KernelInterface &kernel = interface.kernels.emplace_back();
      kernel.name = function.name;
      for (const ptx::Variable &parameter : function.parameters)
        kernel.parameterBytes.push_back(parameter.sizeInBytes);
    }
  }
  return interface;
}

} // namespace irscope
