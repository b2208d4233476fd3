#pragma once

namespace llvm {
class Module;
}

namespace irscope {

/// Turns each integer division whose divisor may be zero into inline PTX, so that the runner meets
/// it as written. Even at -O0 the back end drops one that is unused, and folds `x / 0` and `0 / x`.
void pinDivisions(llvm::Module &module);

} // namespace irscope
