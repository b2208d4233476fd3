#pragma once

#include "replay/compile/nvptx/ObservedCalls.h"

namespace llvm {
class Function;
}

namespace irscope {

/// Compiles a function that was meant for a CPU, and all that it reaches, into the host part of
/// `bundle`, whose signature names it. Fails with Unsupported on what only that CPU could run.
Result<void> compileHostFunction(llvm::Function &entry, Pointers pointers, Bundle &bundle);

} // namespace irscope
