#pragma once

#include "replay/compile/FrontEnd.h"

namespace irscope::triton {

/// Compiles the LLVM IR that Triton has made with our own LLVM, which can instrument it.
Result<Bundle> bundleInstrumented(std::string_view llvmIr, const CompileOptions &options);

} // namespace irscope::triton
