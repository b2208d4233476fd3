#pragma once

#include "replay/bundle/Job.h"
#include "replay/compile/MlirOperations.h"

#include <llvm/ADT/DenseMap.h>
#include <mlir/IR/Dominance.h>

namespace irscope::iree {

inline constexpr int64_t warpSize = 32;

/// The threads for which something is the same, from the widest group to the narrowest. Warp is the
/// stage's subgroup, whatever its size.
enum class Scope : uint8_t { Workgroup, Warp, Thread };

/// Whether `op` tells threads apart or makes them cooperate, as ids, shuffles and `mma` do.
bool knowsThreads(mlir::Operation *op);

/// Finds which threads of a kernel would all do the same thing. Where in doubt it says Thread.
class Uniformity {
public:
  /// `kernel` is a launch or a function, and `lanes` the size of its subgroups.
  Uniformity(mlir::Operation *kernel, Dim3 block, int64_t lanes = warpSize);

  /// The threads that reach `op` together.
  Scope reaching(mlir::Operation *op) const { return reaching_.lookup(op); }
  /// The threads that do the same in `op` and in all that it holds.
  Scope agreeingOn(mlir::Operation *op) const;

private:
  void visit(mlir::Region &region, Scope reaching);
  void visit(mlir::Operation *op, Scope reaching);
  void followBranch(mlir::Operation *branch, Scope reaching);
  bool numbersSubgroups(mlir::Value dividend, std::optional<int64_t> divisor) const;
  Scope scopeOf(mlir::Value value) const;
  Scope scopeOfThreadId(mlir::Operation *op) const;
  Scope scopeOfAffineApply(affine::AffineApplyOp apply) const;
  Scope scopeOfControl(mlir::Operation *op) const;
  template <typename Key> void narrow(llvm::DenseMap<Key, Scope> &scopes, Key key, Scope scope);

  Dim3 block_;
  int64_t lanes_;
  mlir::PostDominanceInfo postDominance_;
  bool changed_ = false;
  llvm::DenseMap<mlir::Operation *, Scope> reaching_;
  llvm::DenseMap<mlir::Block *, Scope> blocks_;
  llvm::DenseMap<mlir::Operation *, Scope> operations_;
  /// Block arguments, and the contents of private buffers.
  llvm::DenseMap<mlir::Value, Scope> values_;
};

} // namespace irscope::iree
