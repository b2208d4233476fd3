#pragma once

#include "core/support/Result.h"
#include "replay/compile/Emitter.h"

#include <optional>

namespace irscope::iree {

/// The distance between elements of this type. None where IREE packs several into a byte.
std::optional<int64_t> bytesOf(mlir::Type element);

/// The first byte from the pointer of `buffer` on. Only `memref.view` moves a pointer, and only one
/// to `i8`; the cast to that vanishes in LLVM, whose pointers are untyped.
mlir::Value baseOf(Emitter &emit, mlir::Value buffer);

/// The allocation, global or argument that `buffer` views; or, where control flow picks among
/// buffers, the value that it gives, which isUnknown().
mlir::Value rootOf(mlir::Value buffer);
bool isUnknown(mlir::Value root);
/// Whether each thread has a copy of its own.
bool isPrivate(mlir::Value root);
bool isInWorkgroupMemory(mlir::Value buffer);

/// The roots of the buffers among the operands of `op`.
llvm::SmallVector<mlir::Value> buffersUsedBy(mlir::Operation *op);
/// Those of them that `op` itself may write, apart from the operations within it.
llvm::SmallVector<mlir::Value> buffersWrittenBy(mlir::Operation *op);
/// As buffersWrittenBy(), with the operations within it.
llvm::SmallVector<mlir::Value> buffersWrittenWithin(mlir::Operation *op);

/// Whether `op` itself has an effect on something other than a buffer, as printing has.
bool hasOtherEffect(mlir::Operation *op);

/// Scratch memory belongs to a whole workgroup. It lies in global memory, where its size is free.
inline constexpr llvm::StringLiteral scratchAttribute = "iree.scratch";
void markAsScratch(mlir::Operation *allocation);
bool isScratch(mlir::Operation *op);

/// Replaces the allocations in `launch` with what a kernel has: parts of its dynamic shared memory
/// or of a buffer that the host allocates, and static allocas. Gives the bytes of shared memory.
Result<int64_t> placeAllocations(gpu::LaunchOp launch);

} // namespace irscope::iree
