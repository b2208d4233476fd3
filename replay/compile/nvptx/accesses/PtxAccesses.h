#pragma once

#include "replay/compile/nvptx/accesses/PtxStatements.h"

namespace irscope {

/// What `function` and its callees mostly load and store through the pointer in `registers`.
ElementType accessedTypeOf(const ptx::Module &module, const ptx::Function &function,
                           const ptx::Names &registers);

} // namespace irscope
