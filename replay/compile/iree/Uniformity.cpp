#include "replay/compile/iree/Uniformity.h"

#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/StandIns.h"

#include <algorithm>

namespace irscope::iree {
namespace {

/// 0, 1 or 2 for a `gpu.thread_id`.
std::optional<size_t> threadAxisOf(mlir::Operation *op) {
  auto id = llvm::dyn_cast_if_present<gpu::ThreadIdOp>(op);
  return id ? std::optional(static_cast<size_t>(id.getDimension())) : std::nullopt;
}

mlir::Value withoutCasts(mlir::Value value) {
  while (
      llvm::isa_and_present<arith::IndexCastOp, arith::IndexCastUIOp, LLVM::SExtOp, LLVM::ZExtOp,
                            LLVM::TruncOp>(value.getDefiningOp()) &&
      (value.getType().isIndex() || value.getType().isInteger(32) || value.getType().isInteger(64)))
    value = value.getDefiningOp()->getOperand(0);
  return value;
}

/// The constant by which `op` divides its first operand, if it does.
std::optional<int64_t> divisorOf(mlir::Operation *op) {
  return isa<arith::DivUIOp, arith::DivSIOp, LLVM::UDivOp, LLVM::SDivOp>(op)
             ? constantOf(op->getOperand(1))
             : std::nullopt;
}

/// The block in which all paths from `block` meet again; null if they never do.
mlir::Block *joinOf(const mlir::PostDominanceInfo &info, mlir::Block *block) {
  const auto *node = info.getDomTree(block->getParent()).getNode(block);
  return node && node->getIDom() ? node->getIDom()->getBlock() : nullptr;
}

} // namespace

bool knowsThreads(mlir::Operation *op) {
  if (isInDialect(op, "gpu"))
    return !isa<gpu::BarrierOp, gpu::BlockIdOp, gpu::GridDimOp, gpu::PrintfOp,
                gpu::DynamicSharedMemoryOp, gpu::LaunchOp, gpu::TerminatorOp>(op);
  return isInDialect(op, "nvgpu") || isInDialect(op, "nvvm") || isa<LLVM::InlineAsmOp>(op) ||
         nameOf(op) == matrixProductOp;
}

Uniformity::Uniformity(mlir::Operation *kernel, Dim3 block, int64_t lanes)
    : block_(block), lanes_(lanes) {
  // Loops and private buffers carry values backward.
  do {
    changed_ = false;
    visit(kernel->getRegion(0), Scope::Workgroup);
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

void Uniformity::visit(mlir::Region &region, Scope reaching) {
  for (mlir::Block &block : region) {
    const Scope inBlock = std::max(reaching, blocks_.lookup(&block));
    for (mlir::Operation &op : block)
      visit(&op, inBlock);
    if (block.getNumSuccessors() != 0)
      followBranch(&block.back(), inBlock);
  }
}

/// Threads that part at a branch stay apart until its paths join, and bring different values there.
void Uniformity::followBranch(mlir::Operation *branch, Scope reaching) {
  auto forwards = dyn_cast<mlir::BranchOpInterface>(branch);
  const bool chooses = branch->getNumSuccessors() > 1 && branch->getNumOperands() != 0;
  const Scope control = chooses ? std::max(reaching, scopeOf(branch->getOperand(0))) : reaching;
  for (const auto [number, successor] : llvm::enumerate(branch->getSuccessors())) {
    for (const mlir::BlockArgument argument : successor->getArguments()) {
      const mlir::Value given =
          forwards ? forwards.getSuccessorOperands(number)[argument.getArgNumber()] : nullptr;
      narrow<mlir::Value>(values_, argument,
                          given ? std::max(control, scopeOf(given)) : Scope::Thread);
    }
  }
  if (!chooses || control == Scope::Workgroup)
    return;
  mlir::Block *join = joinOf(postDominance_, branch->getBlock());
  llvm::SetVector<mlir::Block *> apart(llvm::from_range, branch->getSuccessors());
  for (size_t i = 0; i < apart.size(); ++i) {
    if (mlir::Block *block = apart[i]; block != join) {
      narrow(blocks_, block, control);
      apart.insert_range(block->getSuccessors());
    }
  }
}

void Uniformity::visit(mlir::Operation *op, Scope reaching) {
  narrow(reaching_, op, reaching);
  Scope scope = reaching;
  if (threadAxisOf(op)) {
    scope = std::max(scope, scopeOfThreadId(op));
  } else if (const auto apply = dyn_cast<affine::AffineApplyOp>(op)) {
    scope = std::max(scope, scopeOfAffineApply(apply));
  } else if (isa<gpu::SubgroupIdOp, gpu::SubgroupBroadcastOp>(op) ||
             (divisorOf(op) && numbersSubgroups(op->getOperand(0), divisorOf(op)))) {
    scope = std::max(scope, Scope::Warp);
  } else if (knowsThreads(op) ||
             isa<LLVM::AllocaOp, LLVM::AtomicRMWOp, LLVM::AtomicCmpXchgOp, LLVM::CallOp>(op) ||
             (!op->use_empty() && !buffersWrittenBy(op).empty())) {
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
    visit(region, control);
  }
}

Scope Uniformity::scopeOf(mlir::Value value) const {
  mlir::Operation *op = value.getDefiningOp();
  if (auto split = llvm::dyn_cast_if_present<affine::AffineDelinearizeIndexOp>(op);
      split && split.getDynamicBasis().empty()) {
    const size_t later = op->getNumResults() - 1 - cast<mlir::OpResult>(value).getResultNumber();
    if (numbersSubgroups(split.getLinearIndex(),
                         llvm::product_of(split.getStaticBasis().take_back(later))))
      return std::max(reaching_.lookup(op), Scope::Warp);
  }
  return op ? operations_.lookup(op) : values_.lookup(value);
}

/// IREE spells a subgroup's number as a quotient of `thread_id x`.
bool Uniformity::numbersSubgroups(mlir::Value dividend, std::optional<int64_t> divisor) const {
  return dividend && threadAxisOf(withoutCasts(dividend).getDefiningOp()) == 0 &&
         block_[0] % lanes_ == 0 && divisor && *divisor % lanes_ == 0;
}

Scope Uniformity::scopeOfThreadId(mlir::Operation *op) const {
  const size_t axis = *threadAxisOf(op);
  if (block_[axis] == 1)
    return Scope::Workgroup;
  const int64_t run = axis == 0 ? 1 : axis == 1 ? block_[0] : block_[0] * block_[1];
  return run % lanes_ == 0 ? Scope::Warp : Scope::Thread;
}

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
    const auto divisor = llvm::dyn_cast<mlir::AffineConstantExpr>(binary.getRHS());
    if (binary.getKind() == mlir::AffineExprKind::FloorDiv && divisor &&
        numbersSubgroups(operandOf(binary.getLHS()), divisor.getValue()))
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
