#pragma once

#include "replay/compile/MlirSession.h"

namespace irscope::iree {

using Module = mlir::OwningOpRef<mlir::ModuleOp>;

/// Parses what a Rewriter wrote, and removes the stand-ins that served only the text.
Result<Module> parseRewritten(MlirSession &session, std::string_view text);

/// Erases what has no bearing on the results: hints, and leftovers of bufferization.
void eraseHints(mlir::Operation *root);

/// Puts the operations of `block` before `place`, with `arguments` for its own, and gives the
/// operands of its terminator.
llvm::SmallVector<mlir::Value> inlineBlock(mlir::Block &block, mlir::ValueRange arguments,
                                           mlir::Operation *place);

} // namespace irscope::iree
