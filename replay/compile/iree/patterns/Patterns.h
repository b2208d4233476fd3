#pragma once

#include "replay/compile/iree/patterns/IreeOp.h"

namespace irscope::iree {

/// What one of IREE's operations means, in upstream's operations and those of StandIns.h.
struct Pattern {
  /// As in its Definition.
  std::string_view operations;
  /// Null for one that stays: the end of a region, or what HostEvaluator.h follows.
  Lowered (*lower)(IreeOp &) = nullptr;
};

using Patterns = std::vector<Pattern>;

bool isIrees(mlir::Operation *op);

/// Lowers IREE's operations within `root`, inner ones first. Fails at one that has no pattern.
Result<void> applyPatterns(mlir::Operation *root, Caveats &caveats);

/// Functions, scalars, and a program's operations on tensors.
const Patterns &flowPatterns();
/// Calls of dispatches.
const Patterns &callPatterns();
const Patterns &streamPatterns();
const Patterns &halPatterns();
/// How a dispatch gets its bindings, its constants and its place in the grid.
const Patterns &interfacePatterns();
/// The work within a dispatch.
const Patterns &dispatchPatterns();
const Patterns &linalgExtPatterns();
/// `amdgpu` and `rocdl`.
const Patterns &amdPatterns();

/// Gives the operand `source`, or the operands `values`.
Lowered forward(IreeOp &op);

/// Gives zeros: a timepoint that is reached, a status that is good, flags that nothing reads.
Lowered giveZeros(IreeOp &op);

/// `values`, and then zeros for the results that remain.
Lowered withZeros(IreeOp &op, Values values);

/// States that `shaped` has these sizes, or these dynamic ones.
void tieSizes(IreeOp &op, Value shaped, mlir::ValueRange sizes);

} // namespace irscope::iree
