#pragma once

#include "replay/bundle/Job.h"
#include "replay/compile/Emitter.h"

namespace irscope::iree {

/// Lets one warp, or two, act as a subgroup of an AMD GPU. All of its lanes must reach the code
/// that wait() and read() make.
class Subgroup {
public:
  /// Puts what it needs at the start of `kernel`, a launch or a function, whose first operation
  /// must outlive it.
  Subgroup(mlir::Operation *kernel, Dim3 block, int64_t size);

  int64_t size() const { return size_; }
  /// Of the workgroup's subgroups.
  int64_t count() const { return count_; }
  mlir::Value id() const { return id_; }
  mlir::Value lane() const { return lane_; }

  /// Makes its lanes wait for one another, and orders their accesses to memory.
  void wait(Emitter &emit);

  /// Shared memory that is this subgroup's alone. Calls for the same type and shape give the same.
  mlir::Value memory(mlir::Type element, llvm::ArrayRef<int64_t> shape);

  /// The `value` of the lane `source`, which is an i32 below size(). The value is an integer, a
  /// float, an index or a vector of those.
  mlir::Value read(Emitter &emit, mlir::Value value, mlir::Value source, bool withinWarp);

private:
  mlir::Value allocate(mlir::Type element, llvm::ArrayRef<int64_t> shape);
  void waitByCounting(Emitter &emit);
  mlir::Value readWord(Emitter &emit, mlir::Value word, mlir::Value source, bool withinWarp);

  Emitter start_;
  int64_t size_;
  int64_t count_;
  mlir::Value id_;
  mlir::Value lane_;
  mlir::Value barrier_;
  mlir::Value arrivals_;
  llvm::DenseMap<mlir::Type, mlir::Value> memories_;
};

} // namespace irscope::iree
