#pragma once

#include "replay/compile/Emitter.h"
#include "replay/compile/MlirSession.h"

#include <mlir/IR/IRMapping.h>

namespace irscope::iree {

/// Among what an `scf.forall` shares out its iterations.
enum class Mapping : uint8_t { None, Workgroups, Warps, Threads, Lanes, Other };

/// None for any other operation.
Mapping mappingOf(mlir::Operation *op);

/// An `scf.forall` or `scf.parallel` with no results.
bool isParallelLoop(mlir::Operation *op);

/// A whole `linalg` operation, as opposed to a part of one's body.
bool isLinalg(mlir::Operation *op);

struct LoopDimension {
  mlir::Value variable;
  mlir::Value lower;
  mlir::Value step;
  mlir::Value count;
  /// 0 for the dimension that should vary fastest: `x`, or else the innermost.
  int64_t rank = 0;
};

/// The dimensions of a parallel loop, by rank. `values` may give stand-ins for its bounds.
llvm::SmallVector<LoopDimension> dimensionsOf(Emitter &emit, mlir::Operation *loop,
                                              const mlir::IRMapping &values = {});

mlir::Value countIterations(Emitter &emit, llvm::ArrayRef<LoopDimension> dimensions);

/// Deals the iterations of `dimensions` out to `workers`, and goes on in the code that worker `id`
/// runs for each of its own. The loop's body then uses the variables computed there.
void dealOut(Emitter &emit, llvm::ArrayRef<LoopDimension> dimensions, mlir::Value id,
             mlir::Value workers);

/// Moves the body of `loop`, all of whose dimensions are dealt out, to `emit`. Erases the loop.
void moveBody(Emitter &emit, mlir::Operation *loop);

/// Replaces one `linalg` operation with `scf.parallel` and `scf.for` loops, and gives the outermost
/// new operations.
Result<llvm::SmallVector<mlir::Operation *>> lowerToLoops(MlirSession &session,
                                                          mlir::Operation *linalg);

/// Replaces a `memref.copy`, which would call a library that kernels lack, with a `linalg` copy.
void lowerCopy(memref::CopyOp copy);

} // namespace irscope::iree
