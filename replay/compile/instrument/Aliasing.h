#pragma once

#include "replay/compile/instrument/Sites.h"

namespace irscope {

/// Makes a load fault where `!tbaa` says that it cannot alias the store whose value it reads. The
/// shadow of each byte holds the type that last wrote it, and any write without a type clears that.
void addAliasingChecks(llvm::Module &module, Sites &sites);

} // namespace irscope
