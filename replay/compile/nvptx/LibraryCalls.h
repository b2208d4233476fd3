#pragma once

namespace llvm {
class Module;
}

namespace irscope {

/// Puts the host code's use of the C library into the form that the runner serves, whatever
/// prototypes the stage has. `printf` and its kin get their fixed arguments and then a pointer to
/// the others, 8 bytes each as in a CPU's registers. `stdout` and `stderr` get contents.
void adaptLibraryCalls(llvm::Module &module);

} // namespace irscope
