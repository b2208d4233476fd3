#pragma once

#include "core/support/Result.h"
#include "replay/compile/MlirOperations.h"

namespace irscope::iree {

/// What IREE's runtime hands to a dispatch for a CPU.
struct CpuArguments {
  size_t bindings = 0;
  size_t constants = 0;
  int64_t localMemoryBytes = 0;
};

/// Puts a function beside `dispatch` that calls it as IREE's runtime does, for the workgroup that
/// is its own block, and traps on a bad status. It takes a pointer for each binding and then the
/// push constants. Fails for a dispatch that needs more of the runtime, such as an import.
Result<LLVM::LLVMFuncOp> addCpuCaller(LLVM::LLVMFuncOp dispatch, const CpuArguments &arguments);

} // namespace irscope::iree
