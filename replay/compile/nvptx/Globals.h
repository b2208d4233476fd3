#pragma once

namespace llvm {
class Module;
}

namespace irscope {

/// Erases the functions and variables that no exported definition reaches. It does the job of
/// GlobalDCE, so that a bisection can still check that pass.
void dropUnreachedGlobals(llvm::Module &module);

/// Makes one variable of those whose distances a relative lookup table holds. PTX cannot subtract
/// addresses in an initializer, and two allocations lie further apart than 32 bits can say.
void mergeRelativeTables(llvm::Module &module);

} // namespace irscope
