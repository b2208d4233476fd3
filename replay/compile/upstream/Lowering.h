#pragma once

#include "core/Result.h"
#include "replay/bundle/Bundle.h"
#include "replay/compile/MlirSession.h"

#include <string_view>

namespace irscope {

/// Takes the module around `entry` through the fixed pipeline, from whatever level it has reached.
/// The kernels go into `bundle`; the host code that remains is ready for translateToLlvm().
Result<void> lowerStage(MlirSession &session, mlir::Operation *entry, std::string_view architecture,
                        Bundle &bundle);

} // namespace irscope
