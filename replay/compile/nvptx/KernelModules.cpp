#include "replay/compile/nvptx/KernelModules.h"

#include <algorithm>

namespace irscope {

Result<PtxInterface> addKernelModule(Bundle &bundle, KernelModule module,
                                     std::string_view architecture) {
  Result<PtxInterface> interface = readPtxInterface(module.ptx);
  if (!interface)
    return fail(ErrorKind::Unsupported, "cannot read the PTX of @{}: {}", module.name,
                interface.error().message);
  if (!architecture.empty() && interface->target != architecture)
    bundle.warnings.push_back(fmt::format("@{} is already PTX for {}, which --arch cannot change",
                                          module.name, interface->target));
  bundle.architecture = std::max(bundle.architecture, interface->architecture);
  bundle.modules.push_back(std::move(module));
  return interface;
}

} // namespace irscope
