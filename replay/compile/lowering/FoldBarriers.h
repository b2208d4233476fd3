#pragma once

namespace mlir {
class Operation;
}

// Most of MLIR's lowerings fold whatever they meet, and delete what is unused. A fault in a folder
// would then be in the replay of the stage before the pass that first calls it.
namespace irscope {

/// Passes the operands of each operation on scalars and vectors through a barrier, which no folder
/// or pattern sees through, and gives each unused integer division a use. With `keepsAll`, so it
/// does with all unused arithmetic, and offsets of views and constants in affine maps get barriers
/// too.
void addFoldBarriers(mlir::Operation *root, bool keepsAll);

/// Makes an instruction of each constant of the LLVM dialect, so that one tap reaches all that is
/// worked out from it.
void freezeConstants(mlir::Operation *root);

/// Takes out all that addFoldBarriers() has put in.
void removeFoldBarriers(mlir::Operation *root);

} // namespace irscope
