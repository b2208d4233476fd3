#pragma once

#include "replay/bundle/Taps.h"

namespace llvm {
class Module;
}

namespace irscope {

/// Passes what enters and leaves each line of the stage through a tap. The back end then folds no
/// operation into another.
std::vector<Tap> addTaps(llvm::Module &module);

} // namespace irscope
