#pragma once

#include "replay/bundle/Bundle.h"
#include "replay/run/ptx/PtxInterface.h"

namespace irscope {

/// Adds a module to a bundle, whose architecture rises to the module's. `architecture` is what
/// `--arch` asked for, or empty. Fails with Unsupported where the PTX cannot be read.
Result<PtxInterface> addKernelModule(Bundle &bundle, KernelModule module,
                                     std::string_view architecture);

} // namespace irscope
