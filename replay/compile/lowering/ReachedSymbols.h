#pragma once

#include <mlir/IR/BuiltinOps.h>

namespace irscope {

/// Whether it is a global that may be an output of a host entry, and needs no other symbol.
bool isPlainVariable(mlir::Operation &op);

/// Erases the symbols that `entry` does not reach, in its module and in those nested in that. It
/// does the job of symbol-dce, so that a bisection can still check that pass.
void dropUnreachedSymbols(mlir::Operation *entry);

/// Renames the functions that the stage defines under a name of libm's. The lowering of a math
/// operation would call them.
void renameLibmClashes(mlir::ModuleOp module);

} // namespace irscope
