#pragma once

#include "replay/compile/FrontEnd.h"
#include "replay/compile/nvptx/KernelFacts.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace irscope {

/// A kernel's parameter that is the tensor map of a descriptor.
struct MappedDescriptor {
  size_t parameter = 0;
  /// The number of the descriptor's first value.
  size_t firstValue = 0;
  TensorMapLayout layout;

  size_t valueCount() const { return 3 + (2 * layout.box.size()); }
};

/// Where the values of a launch go. Those of no descriptor fill the slots, in order.
struct ParameterPlan {
  std::vector<KernelSlot> slots;
  std::vector<MappedDescriptor> descriptors;
};

/// Adds the entry, as a function that takes one integer for each value and launches as MLIR's host
/// code does. `options.launch` has all its sizes.
llvm::Function &addLauncher(llvm::Module &host, const KernelFacts &kernel,
                            const ParameterPlan &plan, const CompileOptions &options);

} // namespace irscope
