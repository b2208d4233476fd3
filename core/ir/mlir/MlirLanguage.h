#pragma once

#include "core/ir/IrLanguage.h"

namespace irscope {

/// MLIR of any dialect, in custom or generic form.
const IrLanguage &mlirLanguage();

} // namespace irscope
