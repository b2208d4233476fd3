#pragma once

// Where upstream has no counterpart of one of IREE's operations, one of these stands in for it
// until the whole dispatch or program has been read. MLIR has no classes for them, so they go by
// name.

#include "replay/compile/Emitter.h"
#include "replay/compile/iree/hip/AmdNames.h"

namespace irscope::iree {

/// A push constant, with the attribute `number`.
inline constexpr std::string_view constantOp = "iree.constant";
/// A subspan of the binding `number`. Its operands are a byte offset, if any, and the dynamic
/// sizes.
inline constexpr std::string_view subspanOp = "iree.subspan";
/// The identity. `row` may hold the least value, the greatest and a divisor of each operand in one
/// call, `bounds` those in all calls, `rows` those in each call by operand, and `workload` the
/// operand's place in the dispatch's workload.
inline constexpr std::string_view assumeOp = "iree.assume";
/// A part of the workload that no push constant is known to hold.
inline constexpr std::string_view workloadOp = "iree.workload";
/// The grid's sizes from x on; missing ones are 1.
inline constexpr std::string_view countsOp = "iree.counts";
/// The identity. It waits for the whole workgroup if it stands in one thread's code.
inline constexpr std::string_view barrierOp = "iree.barrier";
/// The operation `name` states that the first operand has the sizes that follow, or those dynamic
/// ones.
inline constexpr std::string_view shapeOp = "iree.shape";
/// Runs the dispatch `callee`. Its buffers are in order, and so are its scalars. The last
/// `workload` operands are its workload, which with the attribute `grid` is its grid.
inline constexpr std::string_view dispatchOp = "iree.dispatch";
/// Makes the lanes of a subgroup wait for one another.
inline constexpr std::string_view subgroupBarrierOp = "iree.subgroup_barrier";
/// One of AMD's matrix instructions, on a lane's parts of two factors and of a sum.
inline constexpr std::string_view matrixProductOp = "iree.matrix_product";
/// The identity on an LLVM pointer, from which as many bytes are in range as the second operand
/// says.
inline constexpr std::string_view bufferResourceOp = "iree.buffer_resource";

/// The operation `name` is defined only if the operand is true; `complaint` says what is wrong
/// else.
inline constexpr std::string_view requireOp = "iree.require";

/// Marks a loop that does nothing but lead to a requireOp.
inline constexpr std::string_view checkAttribute = "iree.check";
/// Marks the `scf.execute_region` operations that only give names a scope.
inline constexpr std::string_view scopeAttribute = "iree.scope";
/// Marks the `bufferization.alloc_tensor` that keeps what a load saw from later stores.
inline constexpr std::string_view snapshotAttribute = "iree.snapshot";
/// Marks the `bufferization.alloc_tensor` that copies an output of which each iteration of an
/// `scf.forall` may write a part. There the output itself must be written.
inline constexpr std::string_view sharedOutputAttribute = "iree.shared_output";
/// Marks a function that runs before the entry.
inline constexpr std::string_view initializerAttribute = "iree.initializer";
/// Holds the string of a `util.buffer.constant`.
inline constexpr std::string_view textAttribute = "iree.text";
/// Marks the `memref.view` of all that is in range of one of AMD's buffer resources.
inline constexpr std::string_view bufferAttribute = "iree.buffer";
/// Marks a `gpu.shuffle` by which no value passes between the halves of a subgroup of 64.
inline constexpr std::string_view withinWarpAttribute = "iree.within_warp";

/// As the stage spells it.
inline std::string_view nameOf(mlir::Operation *op) {
  const llvm::StringRef name = op->getName().getStringRef();
  return name.drop_front(name.starts_with(amdPrefix) ? amdPrefix.size() : 0);
}

/// Inner operations come first.
inline llvm::SmallVector<mlir::Operation *> findStandIns(mlir::Operation *root,
                                                         std::string_view name) {
  llvm::SmallVector<mlir::Operation *> found;
  root->walk([&](mlir::Operation *op) {
    if (nameOf(op) == name)
      found.push_back(op);
  });
  return found;
}

inline mlir::Operation *makeStandIn(Emitter &emit, std::string_view name, mlir::ValueRange operands,
                                    mlir::TypeRange results = {},
                                    llvm::ArrayRef<mlir::NamedAttribute> attributes = {}) {
  return emit.OpBuilder::create(emit.getLoc(), emit.getStringAttr(name), operands, results,
                                attributes);
}

/// A constantOp or a subspanOp.
inline mlir::Value makeNumbered(Emitter &emit, std::string_view name, size_t number,
                                mlir::Type type, mlir::ValueRange operands = {}) {
  const mlir::Attribute value = emit.getI64IntegerAttr(static_cast<int64_t>(number));
  return makeStandIn(emit, name, operands, type, {{"number", value}})->getResult(0);
}

/// The number of a push constant, or of a subspan's binding.
inline size_t numberOf(mlir::Operation *standIn) {
  return static_cast<size_t>(standIn->getAttrOfType<mlir::IntegerAttr>("number").getInt());
}

} // namespace irscope::iree
