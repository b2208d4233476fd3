#pragma once

#include "replay/bundle/Job.h"
#include "replay/compile/MlirOperations.h"

#include <llvm/ADT/DenseMap.h>

namespace irscope::iree {

inline constexpr int64_t warpSize = 32;

/// The threads for which something is the same, from the widest group to the narrowest.
enum class Scope : uint8_t { Workgroup, Warp, Thread };

/// Whether `op` tells threads apart or makes them cooperate, as ids, shuffles and `mma` do.
bool knowsThreads(mlir::Operation *op);

/// Finds which threads of a launch would all do the same thing. Where in doubt it says Thread.
class Uniformity {
public:
  /// It follows structured control flow only, so its answers mean nothing in code with branches.
  Uniformity(gpu::LaunchOp launch, Dim3 block);

  /// The threads that reach `op` together.
  Scope reaching(mlir::Operation *op) const { return reaching_.lookup(op); }
  /// The threads that do the same in `op` and in all that it holds.
  Scope agreeingOn(mlir::Operation *op) const;

private:
  void visit(mlir::Operation *op, Scope reaching);
  Scope scopeOf(mlir::Value value) const;
  Scope scopeOfThreadId(mlir::Operation *op) const;
  Scope scopeOfAffineApply(affine::AffineApplyOp apply) const;
  Scope scopeOfControl(mlir::Operation *op) const;
  template <typename Key> void narrow(llvm::DenseMap<Key, Scope> &scopes, Key key, Scope scope);

  Dim3 block_;
  bool changed_ = false;
  llvm::DenseMap<mlir::Operation *, Scope> reaching_;
  llvm::DenseMap<mlir::Operation *, Scope> operations_;
  /// Block arguments, and the contents of private buffers.
  llvm::DenseMap<mlir::Value, Scope> values_;
};

} // namespace irscope::iree
