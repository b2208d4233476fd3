#pragma once

#include "replay/compile/FrontEnd.h"

namespace irscope {

/// Takes LLVM IR, and runs no optimizer on it. The entries are its kernels or, where it has none,
/// its functions, which run as host code.
extern const FrontEnd llvmFrontEnd;

} // namespace irscope
