#include "replay/compile/iree/Uniformity.h"

#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/Memory.h"

#include <algorithm>

namespace irscope::iree {
namespace {

/// 0, 1 or 2 for a `gpu.thread_id`.
std::optional<size_t> threadAxisOf(mlir::Operation *op) {
  auto id = llvm::dyn_cast_if_present<gpu::ThreadIdOp>(op);
  return id ? std::optional(static_cast<size_t>(id.getDimension())) : std::nullopt;
}

} // namespace

bool knowsThreads(mlir::Operation *op) {
  if (isInDialect(op, "gpu"))
    return !isa<gpu::BarrierOp, gpu::BlockIdOp, gpu::GridDimOp, gpu::PrintfOp,
                gpu::DynamicSharedMemoryOp, gpu::LaunchOp, gpu::TerminatorOp>(op);
  return isInDialect(op, "nvgpu") || isInDialect(op, "nvvm") || isa<LLVM::InlineAsmOp>(op);
}

Uniformity::Uniformity(gpu::LaunchOp launch, Dim3 block) : block_(block) {
  // Loops and private buffers carry values backward.
  do {
    changed_ = false;
    for (mlir::Operation &op : launch.getBody().getOps())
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
  } else if (const auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
    scope = std::max(scope, scopeOfAffineApply(apply));
  } else if (isa<gpu::SubgroupIdOp>(op)) {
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
      auto loop = dyn_cast<scf::ForOp>(op);
      const bool counts = loop && argument == loop.getInductionVar();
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
Scope Uniformity::scopeOfAffineApply(affine::AffineApplyOp apply) const {
  const mlir::AffineMap map = apply.getAffineMap();
  const auto operandOf = [&](mlir::AffineExpr leaf) -> mlir::Value {
    if (const auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(leaf))
      return apply.getDimOperands()[dimension.getPosition()];
    if (const auto symbol = llvm::dyn_cast<mlir::AffineSymbolExpr>(leaf))
      return apply.getSymbolOperands()[symbol.getPosition()];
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
  if (auto branch = dyn_cast<scf::IfOp>(op))
    return scopeOf(branch.getCondition());
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return std::max(
        {scopeOf(loop.getLowerBound()), scopeOf(loop.getUpperBound()), scopeOf(loop.getStep())});
  return operations_.lookup(op);
}

} // namespace irscope::iree
