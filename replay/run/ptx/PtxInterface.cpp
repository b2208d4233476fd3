#include "replay/run/ptx/PtxInterface.h"

#include "replay/bundle/Numbers.h"
#include "replay/run/ptx/Syntax.h"
#include "replay/run/ptx/TokenStream.h"

#include <algorithm>

namespace irscope {
namespace {

/// The text starts with a version, since it has been parsed.
int versionOf(std::string_view text) {
  ptx::TokenStream tokens(text);
  tokens.next();
  const std::string_view number = tokens.next().text;
  const size_t dot = std::min(number.find('.'), number.size() - 1);
  return (10 * parseNumber<uint8_t>(number.substr(0, dot)).value_or(0)) +
         parseNumber<uint8_t>(number.substr(dot + 1)).value_or(0);
}

} // namespace

Result<PtxInterface> readPtxInterface(std::string_view ptx) {
  const ptx::Module module = TRY(ptx::parseModule(ptx, ptx::Bodies::LeaveEmpty));

  PtxInterface interface{.version = versionOf(ptx),
                         .target = std::string(module.target),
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
      kernel.requiredCluster = function.requiredCluster;
      for (const ptx::Variable &parameter : function.parameters)
        kernel.parameterBytes.push_back(parameter.sizeInBytes);
    }
  }
  return interface;
}

} // namespace irscope
