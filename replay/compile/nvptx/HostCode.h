#pragma once

#include "core/support/Result.h"
#include "replay/bundle/Bundle.h"
#include "replay/compile/CallPlan.h"
#include "replay/compile/nvptx/ObservedCalls.h"

namespace llvm {
class Function;
}

namespace irscope {

/// Turns the module of `entry`, which `bundle.signature` describes, into the bundle's host PTX and
/// constants.
Result<void> compileHostCode(llvm::Function &entry, const CallPlan &plan, Bundle &bundle,
                             Pointers pointers = Pointers::Unknown);

} // namespace irscope
