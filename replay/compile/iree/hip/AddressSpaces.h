#pragma once

#include "core/support/Result.h"
#include "replay/compile/MlirOperations.h"

namespace irscope::iree {

/// As LLVM numbers them for an AMD GPU. PTX gives the first three the same numbers.
enum class AddressSpace : uint8_t {
  Flat = 0,
  Global = 1,
  Shared = 3,
  Constant = 4,
  Private = 5,
  BufferPointer = 7,
  BufferResource = 8
};

/// Of an LLVM pointer, or a vector of them.
std::optional<AddressSpace> addressSpaceOf(mlir::Value value);

/// Leaves the LLVM dialect in `module` with flat, global and shared pointers only. Accesses through
/// a buffer resource keep the rule of BufferAccesses.h.
Result<void> portAddressSpaces(mlir::ModuleOp module);

/// PTX allows less static shared memory than an AMD GPU has. Moves the variables there into the
/// dynamic part, after its first `usedBytes`, and gives the size of that.
int64_t makeSharedMemoryDynamic(mlir::ModuleOp module, int64_t usedBytes);

} // namespace irscope::iree
