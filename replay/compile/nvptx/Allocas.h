#pragma once

namespace llvm {
class Module;
}

namespace irscope {

/// Takes each value that is read from an aggregate straight from where it was put in. IR from MLIR
/// needs that before the two below: an address in a memref descriptor counts as having escaped.
void dissolveDescriptors(llvm::Module &module);

/// Gives each alloca of a fixed size whose address does not escape a place in its function's frame,
/// so that a loop around it does not grow the stack.
void hoistAllocas(llvm::Module &module);

/// For host code, whose stack no kernel can reach. Hoists as above, and moves every alloca that is
/// large, of dynamic size or escaping to the heap.
void placeHostAllocas(llvm::Module &module);

} // namespace irscope
