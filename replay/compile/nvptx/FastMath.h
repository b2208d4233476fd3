#pragma once

namespace llvm {
class Module;
}

namespace irscope {

/// Drops the flags and attributes under which the back end would rewrite floating-point code, as
/// it does even at -O0. It would then do a pass's work, and an earlier pass would get the blame.
/// `contract` and `afn` stay, since they choose instructions.
void dropFastMath(llvm::Module &module);

} // namespace irscope
