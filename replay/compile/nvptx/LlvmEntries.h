#pragma once

#include "replay/compile/CallPlan.h"
#include "replay/compile/FrontEnd.h"

namespace llvm {
class Function;
}

namespace irscope {

// The module of each function must have been given to Nvptx::retarget(). All fail with Unsupported
// on a type that irscope has no data for.

/// A structure that the kernel takes by value counts as its members.
Result<Signature> signatureOfKernel(const llvm::Function &kernel);

/// Makes the function a kernel, drops the others from its module, and launches it as
/// bundleKernel() does.
Result<Bundle> bundleLlvmKernel(llvm::Function &kernel, const CompileOptions &options);

Result<EntryType> typeOfHostFunction(const llvm::Function &function);

} // namespace irscope
