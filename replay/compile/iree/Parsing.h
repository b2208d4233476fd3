#pragma once

#include "core/support/Caveat.h"
#include "replay/compile/MlirSession.h"

namespace irscope::iree {

using Module = mlir::OwningOpRef<mlir::ModuleOp>;

/// Parses what a Rewriter wrote, and applies the patterns to it.
Result<Module> parseRewritten(MlirSession &session, std::string_view text, Caveats &caveats);

/// Erases what has no bearing on the results: hints, and leftovers of bufferization.
void eraseHints(mlir::Operation *root);

/// Puts the operations of `block` before `place`, with `arguments` for its own, and gives the
/// operands of its terminator.
llvm::SmallVector<mlir::Value> inlineBlock(mlir::Block &block, mlir::ValueRange arguments,
                                           mlir::Operation *place);

} // namespace irscope::iree
