#pragma once

#include "core/Result.h"
#include "replay/bundle/Bundle.h"
#include "replay/compile/CallPlan.h"

namespace llvm {
class Module;
}

namespace irscope {

/// Turns the module that defines the entry of `bundle.signature` into the bundle's host PTX and
/// constants.
Result<void> compileHostCode(llvm::Module &module, const CallPlan &plan, Bundle &bundle);

} // namespace irscope
