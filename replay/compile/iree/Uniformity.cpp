#include "replay/compile/iree/Uniformity.h"

#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/Memory.h"

#include <mlir/Support/DebugStringHelper.h>

#include <algorithm>

namespace irscope::iree {
namespace {

/// 0, 1 or 2 for a `gpu.thread_id`.
std::optional<size_t> threadAxisOf(mlir::Operation *op) {
  if (!op || nameOf(op) != "gpu.thread_id")
    return std::nullopt;
  // The attribute reads `#gpu<dim x>`.
  return mlir::debugString(op->getAttr("dimension")).end()[-2] - 'x';
}

} // namespace

bool knowsThreads(mlir::Operation *op) {
  const std::string_view name = nameOf(op);
  if (name.starts_with("gpu."))
    return !llvm::is_contained<std::string_view>({"gpu.barrier", "gpu.block_id", "gpu.grid_dim",
                                                  "gpu.printf", "gpu.dynamic_shared_memory",
                                                  "gpu.launch", "gpu.terminator"},
                                                 name);
  return name.starts_with("nvgpu.") || name.starts_with("nvvm.") || name == "llvm.inline_asm";
}

Uniformity::Uniformity(mlir::Operation *launch, Dim3 block) : block_(block) {
  // Loops and private buffers carry values backward.
  do {
    changed_ = false;
    for (mlir::Operation &op : launch->getRegion(0).getOps())
      visit(&op, Scope::Workgroup);
  } while (changed_);
}

Scope Uniformity::agreeingOn(mlir::Operation *op) const {
  Scope scope = Scope::Workgroup;
  op->walk([&](mlir::Operation *inner) { scope = std::max(scope, operations_.lookup(inner)); });
  return scope;
}

template <typename Key>
void Uniformity::narrow(llvm::DenseMap<Key, Scope> &scopes, Key key, Scope scope) {
  if (Scope &known = scopes[key]; scope > known) {
    known = scope;
    changed_ = true;
  }
}

void Uniformity::visit(mlir::Operation *op, Scope reaching) {
  narrow(reaching_, op, reaching);
  Scope scope = reaching;
  if (threadAxisOf(op)) {
    scope = std::max(scope, scopeOfThreadId(op));
  } else if (nameOf(op) == "affine.apply") {
    scope = std::max(scope, scopeOfAffineApply(op));
  } else if (nameOf(op) == "gpu.subgroup_id") {
    scope = std::max(scope, Scope::Warp);
  } else if (knowsThreads(op) || (!op->use_empty() && !buffersWrittenBy(op).empty())) {
    scope = Scope::Thread;
  } else {
    for (const mlir::Value operand : op->getOperands())
      scope = std::max(scope, scopeOf(operand));
    for (const mlir::Value root : buffersUsedBy(op))
      scope = std::max(scope, isUnknown(root) ? Scope::Thread : values_.lookup(root));
  }
  narrow(operations_, op, scope);
  if (op->hasTrait<mlir::OpTrait::IsTerminator>() && op->getNumOperands() != 0)
    narrow(operations_, op->getParentOp(), scope);
  for (const mlir::Value root : buffersWrittenBy(op)) {
    if (isPrivate(root))
      narrow(values_, root, operations_.lookup(op));
  }

  const Scope control = std::max(reaching, scopeOfControl(op));
  for (mlir::Region &region : op->getRegions()) {
    for (const mlir::BlockArgument argument : region.getArguments()) {
      const bool counts = nameOf(op) == "scf.for" && argument.getArgNumber() == 0;
      narrow<mlir::Value>(values_, argument,
                          counts ? control : std::max(control, operations_.lookup(op)));
    }
    for (mlir::Operation &inner : region.getOps())
      visit(&inner, control);
  }
}

Scope Uniformity::scopeOf(mlir::Value value) const {
  mlir::Operation *op = value.getDefiningOp();
  return op ? operations_.lookup(op) : values_.lookup(value);
}

Scope Uniformity::scopeOfThreadId(mlir::Operation *op) const {
  const size_t axis = *threadAxisOf(op);
  if (block_[axis] == 1)
    return Scope::Workgroup;
  const int64_t run = axis == 0 ? 1 : axis == 1 ? block_[0] : block_[0] * block_[1];
  return run % warpSize == 0 ? Scope::Warp : Scope::Thread;
}

/// IREE spells a warp's number as `thread_id x floordiv 32`.
Scope Uniformity::scopeOfAffineApply(mlir::Operation *op) const {
  const mlir::AffineMap map = op->getAttrOfType<mlir::AffineMapAttr>("map").getValue();
  const auto operandOf = [&](mlir::AffineExpr leaf) -> mlir::Value {
    if (const auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(leaf))
      return op->getOperand(dimension.getPosition());
    if (const auto symbol = llvm::dyn_cast<mlir::AffineSymbolExpr>(leaf))
      return op->getOperand(map.getNumDims() + symbol.getPosition());
    return {};
  };
  Scope scope = Scope::Workgroup;
  llvm::SmallVector<mlir::AffineExpr> pending(map.getResults());
  while (!pending.empty()) {
    const mlir::AffineExpr expression = pending.pop_back_val();
    if (const mlir::Value operand = operandOf(expression))
      scope = std::max(scope, scopeOf(operand));
    const auto binary = llvm::dyn_cast<mlir::AffineBinaryOpExpr>(expression);
    if (!binary)
      continue;
    const mlir::Value dividend = operandOf(binary.getLHS());
    if (binary.getKind() == mlir::AffineExprKind::FloorDiv && dividend &&
        threadAxisOf(dividend.getDefiningOp()) == 0 && block_[0] % warpSize == 0 &&
        llvm::isa<mlir::AffineConstantExpr>(binary.getRHS()) &&
        binary.getRHS().isMultipleOf(warpSize))
      scope = std::max(scope, Scope::Warp);
    else
      pending.append({binary.getLHS(), binary.getRHS()});
  }
  return scope;
}

/// The threads that take the same path through the regions of `op`.
Scope Uniformity::scopeOfControl(mlir::Operation *op) const {
  const Mapping mapping = mappingOf(op);
  if (mapping != Mapping::None)
    return mapping == Mapping::Warps ? Scope::Warp : Scope::Thread;
  // What these two carry or yield may differ among threads that stay together.
  if (nameOf(op) == "scf.if")
    return scopeOf(op->getOperand(0));
  if (nameOf(op) == "scf.for")
    return std::max(
        {scopeOf(op->getOperand(0)), scopeOf(op->getOperand(1)), scopeOf(op->getOperand(2))});
  return operations_.lookup(op);
}

} // namespace irscope::iree
