#pragma once

namespace llvm {
class Module;
}

namespace irscope {

/// Lets the emulator move each result that fast-math flags or contraction leave open.
void addJitter(llvm::Module &module);

} // namespace irscope
