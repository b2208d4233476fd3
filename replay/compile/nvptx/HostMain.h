#pragma once

#include "core/support/Result.h"
#include "replay/bundle/Signature.h"
#include "replay/compile/CallPlan.h"

namespace llvm {
class Function;
}

namespace irscope {

/// Adds the function that Bundle.h calls `hostMainName` to the module of `entry`. It takes over the
/// module's constructors; the destructors are dropped, since results are read after it returns.
Result<void> addHostMain(llvm::Function &entry, const Signature &signature, const CallPlan &plan);

} // namespace irscope
