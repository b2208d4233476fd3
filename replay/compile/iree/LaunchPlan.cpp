#include "replay/compile/iree/LaunchPlan.h"

#include "replay/compile/ProbeOp.h"
#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/Uniformity.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace irscope::iree {
namespace {

using Operations = std::vector<mlir::Operation *>;

bool isGrid(mlir::Operation *op) {
  return mappingOf(op) == Mapping::Workgroups;
}

/// Tells what lives only as long as one launch from what outlives it.
class Locality {
public:
  explicit Locality(mlir::Block &body)
      : body_(body), hasGrid_(llvm::any_of(llvm::make_pointer_range(body), isGrid)) {}

  bool isLocal(mlir::Value root) const {
    mlir::Operation *op = root.getDefiningOp();
    if (!op || isUnknown(root) || isa<memref::GetGlobalOp>(op))
      return false;
    // IREE hoists the scratch memory of its workgroups to the top of the function.
    return isInWorkgroupMemory(root) || op->getBlock() != &body_ ||
           (hasGrid_ && isa<memref::AllocaOp>(op));
  }

  /// The first operation within `op` whose effect outlives its launch, and the buffer, if any.
  std::pair<mlir::Operation *, mlir::Value> findLastingEffect(mlir::Operation *op) const {
    std::pair<mlir::Operation *, mlir::Value> found;
    contains(op, [&](mlir::Operation *inner) {
      for (const mlir::Value root : buffersWrittenBy(inner)) {
        if (!found.first && !isLocal(root))
          found = {inner, root};
      }
      if (hasOtherEffect(inner) || isProbe(inner))
        found = {inner, {}};
      return found.first != nullptr;
    });
    return found;
  }

private:
  mlir::Block &body_;
  bool hasGrid_;
};

class Planner {
public:
  explicit Planner(mlir::Block &body) : body_(body), locality_(body) {}

  Result<LaunchPlan> plan() {
    for (mlir::Operation &op : body_.without_terminator())
      findDependences(&op);
    Operations between;
    for (mlir::Operation &op : body_.without_terminator()) {
      if (isGrid(&op)) {
        TRY(planOutsideCode(std::exchange(between, {})));
        TRY(planGrid(&op));
      } else {
        between.push_back(&op);
      }
    }
    TRY(planOutsideCode(between));
    TRY(checkOrderOfHostReads());
    return std::move(plan_);
  }

private:
  /// Notes the operations that define what `op` uses, or that filled its local buffers.
  void findDependences(mlir::Operation *op) {
    llvm::SetVector<mlir::Operation *> needed;
    op->walk([&](mlir::Operation *inner) {
      for (const mlir::Value operand : inner->getOperands()) {
        if (mlir::Operation *source = operand.getDefiningOp();
            source && source->getBlock() == &body_)
          needed.insert(source);
      }
      if (!mlir::isMemoryEffectFree(inner)) {
        for (const mlir::Value root : buffersUsedBy(inner)) {
          if (mlir::Operation *writer = lastWriter_.lookup(root))
            needed.insert(writer);
        }
      }
    });
    for (const mlir::Value root : buffersWrittenWithin(op)) {
      if (locality_.isLocal(root))
        lastWriter_[root] = op;
    }
    if (isGrid(op) || locality_.findLastingEffect(op).first)
      lasting_.insert(op);
    const bool isLocalBuffer = isAllocation(op) && locality_.isLocal(bufferOf(op));
    if (isLocalBuffer || contains(op, knowsThreads) ||
        llvm::any_of(needed,
                     [&](mlir::Operation *source) { return needsDevice_.contains(source); }))
      needsDevice_.insert(op);
    dependences_[op].assign(needed.begin(), needed.end());
  }

  Result<void> planGrid(mlir::Operation *forall) {
    for (const mlir::Value bound : forall->getOperands()) {
      if (mlir::Operation *source = bound.getDefiningOp(); source && source->getBlock() == &body_)
        TRY(runOnHost(source));
    }
    return planLaunch({forall}, forall);
  }

  Result<void> planOutsideCode(const Operations &code) {
    Operations effects;
    llvm::copy_if(code, std::back_inserter(effects),
                  [&](mlir::Operation *op) { return lasting_.contains(op); });
    if (llvm::any_of(effects, [&](mlir::Operation *op) {
          return !isLinalg(op) || needsDevice_.contains(op);
        }))
      return planLaunch(effects, code.front());
    for (mlir::Operation *op : effects) {
      plan_.onHost.insert(op);
      for (mlir::Operation *source : dependences_[op])
        TRY(runOnHost(source));
    }
    return {};
  }

  Result<void> runOnHost(mlir::Operation *first) {
    for (Operations pending{first}; !pending.empty();) {
      mlir::Operation *op = pending.back();
      pending.pop_back();
      if (lasting_.contains(op) || needsDevice_.contains(op))
        return cannotShare(op);
      if (plan_.onHost.insert(op).second)
        llvm::append_range(pending, dependences_[op]);
    }
    return {};
  }

  /// Plans a launch for `effects`. The code from `start` on has no other launch's effects in it.
  Result<void> planLaunch(const Operations &effects, mlir::Operation *start) {
    llvm::SetVector<mlir::Operation *> chosen(effects.begin(), effects.end());
    for (size_t i = 0; i < chosen.size(); ++i) {
      for (mlir::Operation *source : dependences_[chosen[i]]) {
        const bool isHostBuffer = isAllocation(source) && !needsDevice_.contains(source);
        const bool isEarlierEffect =
            source->isBeforeInBlock(start) && !mlir::isMemoryEffectFree(source);
        if (isHostBuffer || (isEarlierEffect && !needsDevice_.contains(source)))
          TRY(runOnHost(source));
        else if (isEarlierEffect && !canRepeatAt(source, start))
          return cannotShare(source);
        else
          chosen.insert(source);
      }
    }
    PlannedLaunch &launch = plan_.launches.emplace_back();
    bool touchedMemory = false;
    for (mlir::Operation &op : llvm::make_range(body_.begin(), ++effects.back()->getIterator())) {
      if (chosen.contains(&op) || (touchedMemory && isa<gpu::BarrierOp>(&op))) {
        launch.operations.push_back(&op);
        touchedMemory |= !mlir::isMemoryEffectFree(&op);
      }
    }
    return {};
  }

  /// Whether `op` does at `place` what it did where it stands.
  bool canRepeatAt(mlir::Operation *op, mlir::Operation *place) const {
    llvm::DenseSet<mlir::Value> used;
    op->walk([&](mlir::Operation *inner) { used.insert_range(buffersUsedBy(inner)); });
    return !lasting_.contains(op) && llvm::none_of(lasting_, [&](mlir::Operation *other) {
      return op->isBeforeInBlock(other) && other->isBeforeInBlock(place) &&
             llvm::any_of(buffersWrittenWithin(other),
                          [&](mlir::Value root) { return isUnknown(root) || used.contains(root); });
    });
  }

  /// The host cannot read between two writes of one launch.
  Result<void> checkOrderOfHostReads() const {
    for (const PlannedLaunch &launch : plan_.launches) {
      mlir::Operation *op = *llvm::find_if(
          launch.operations, [&](mlir::Operation *member) { return lasting_.contains(member); });
      for (; op != launch.operations.back(); op = op->getNextNode()) {
        if (plan_.onHost.contains(op) && mlir::hasEffect<mlir::MemoryEffects::Read>(op))
          return cannotShare(op);
      }
    }
    return {};
  }

  static tl::unexpected<Error> cannotShare(mlir::Operation *op) {
    return fail(ErrorKind::Unsupported,
                "cannot replay `{}`: the code on each side of a workgroup `scf.forall` runs in a "
                "launch of its own, and what this operation leaves in a thread or a workgroup "
                "is used outside its launch",
                nameOf(op));
  }

  mlir::Block &body_;
  Locality locality_;
  LaunchPlan plan_;
  llvm::DenseMap<mlir::Operation *, Operations> dependences_;
  /// The latest writer of each local buffer, which depends on the one before it.
  llvm::DenseMap<mlir::Value, mlir::Operation *> lastWriter_;
  /// Operations with effects that outlive a launch, which must therefore run exactly once.
  llvm::DenseSet<mlir::Operation *> lasting_;
  llvm::DenseSet<mlir::Operation *> needsDevice_;
};

} // namespace

Result<LaunchPlan> planLaunches(mlir::Block &body) {
  return Planner(body).plan();
}

std::vector<std::string> warnOfWritesOutsideForall(mlir::Block &body) {
  std::vector<std::string> warnings;
  if (llvm::none_of(llvm::make_pointer_range(body), isGrid))
    return warnings;
  const Locality locality(body);
  for (mlir::Operation &op : body) {
    const auto [writer, root] = locality.findLastingEffect(&op);
    if (isGrid(&op) || !root)
      continue;
    const bool isBinding = !root.getDefiningOp() && !isUnknown(root);
    warnings.push_back(fmt::format(
        "`{}` writes {} outside the workgroup `scf.forall`. IREE would repeat it in every "
        "workgroup; this replay runs it once, in a launch of its own",
        nameOf(writer),
        isBinding ? fmt::format("binding {}", llvm::cast<mlir::BlockArgument>(root).getArgNumber())
                  : "global memory"));
  }
  return warnings;
}

} // namespace irscope::iree
