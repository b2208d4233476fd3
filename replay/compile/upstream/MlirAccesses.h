#pragma once

#include "replay/bundle/Array.h"

#include <mlir/IR/Value.h>

namespace irscope {

/// What a function, its callees and its kernels mostly load and store through an `!llvm.ptr`.
ElementType accessedTypeOf(mlir::Value pointer);

} // namespace irscope
