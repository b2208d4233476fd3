#pragma once

// The operations of StandIns.h once they are parsed. MLIR has no classes for them, so they go by
// name.

#include "replay/compile/Emitter.h"
#include "replay/compile/iree/syntax/StandIns.h"

namespace irscope::iree {

inline std::string_view nameOf(mlir::Operation *op) {
  return op->getName().getStringRef();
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

inline mlir::Operation *makeStandIn(Emitter &emit, std::string_view name, mlir::Value operand,
                                    mlir::TypeRange results = {}) {
  return emit.OpBuilder::create(emit.getLoc(), emit.getStringAttr(name), operand, results);
}

/// The number of a push constant, of a subspan's binding or of a buffer view's size.
inline size_t numberOf(mlir::Operation *standIn) {
  return static_cast<size_t>(standIn->getAttrOfType<mlir::IntegerAttr>("number").getInt());
}

} // namespace irscope::iree
