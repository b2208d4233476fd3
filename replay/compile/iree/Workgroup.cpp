#include "replay/compile/iree/Workgroup.h"

#include "replay/compile/ProbeOp.h"
#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/Uniformity.h"
#include "replay/compile/iree/WideVectors.h"
#include "replay/compile/lowering/Contractions.h"
#include "replay/compile/lowering/NvidiaDialects.h"

#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace irscope::iree {
namespace {

/// For code that neither states a workgroup size nor depends on one.
constexpr Dim3 defaultBlock{64, 1, 1};
constexpr Dim3 oneThread{1, 1, 1};

bool isMapped(mlir::Operation *op) {
  return mappingOf(op) != Mapping::None;
}

bool isParallelWork(mlir::Operation *op) {
  return isLinalg(op) || isParallelLoop(op);
}

bool hasBranches(mlir::Operation *op) {
  return op->getNumSuccessors() != 0;
}

/// A forall that gives each iteration to one thread.
bool isThreadLoop(mlir::Operation *op) {
  return mappingOf(op) == Mapping::Threads || mappingOf(op) == Mapping::Lanes;
}

bool isWithin(mlir::Operation *op, llvm::function_ref<bool(mlir::Operation *)> matches) {
  do
    op = op->getParentOp();
  while (op && !matches(op));
  return op != nullptr;
}

/// Whether `op`, in code that knows nothing of threads, would go wrong on more than one.
bool needsOneThread(mlir::Operation *op) {
  // Each iteration allocates anew, but the workgroup has one place for it.
  if (isa<gpu::DynamicSharedMemoryOp>(op))
    return isWithin(op, isParallelLoop);
  if (hasBranches(op) || llvm::any_of(buffersUsedBy(op), isUnknown))
    return true;
  // Only one thread takes the iterations in their order, and goes from each block to the next.
  if (isProbe(op))
    return op->getNumOperands() == 0 ||
           (!isWithin(op, isThreadLoop) && isWithin(op, isParallelWork));
  if (isWithin(op, isThreadLoop))
    return false;
  const llvm::SmallVector<mlir::Value> written = buffersWrittenBy(op);
  const bool atomic = !written.empty() && !op->use_empty();
  const bool mixed = llvm::any_of(written, isPrivate) && !llvm::all_of(written, isPrivate);
  return atomic || mixed || hasOtherEffect(op);
}

/// Whether a private buffer carries values out of the forall that writes it, and so from one thread
/// to another.
bool sharesPrivateMemory(gpu::LaunchOp launch) {
  llvm::DenseMap<mlir::Value, mlir::Operation *> writers;
  launch->walk([&](mlir::Operation *op) {
    for (const mlir::Value root : buffersWrittenBy(op)) {
      for (mlir::Operation *outer = op->getParentOp(); outer != launch;
           outer = outer->getParentOp())
        if (isPrivate(root) && isMapped(outer))
          writers[root] = outer;
    }
  });
  return contains(launch, [&](mlir::Operation *op) {
    return !mlir::isMemoryEffectFree(op) && llvm::any_of(buffersUsedBy(op), [&](mlir::Value root) {
      mlir::Operation *writer = writers.lookup(root);
      return writer && !writer->isAncestor(op);
    });
  });
}

/// Whether `op` would go wrong in any block but the one that the dispatch declares.
bool needsItsThreads(mlir::Operation *op) {
  return knowsThreads(op) || (isa<gpu::BarrierOp>(op) && isWithin(op, isThreadLoop));
}

Result<Dim3> chooseBlock(gpu::LaunchOp launch, const Declarations &declarations) {
  mlir::Operation *aware = nullptr;
  if (!contains(launch, [&](mlir::Operation *op) { return needsItsThreads(aware = op); })) {
    const bool spreads = (contains(launch, isParallelWork) || contains(launch, usesWideVector)) &&
                         !contains(launch, needsOneThread) && !sharesPrivateMemory(launch);
    return spreads ? declarations.workgroupSize.value_or(defaultBlock) : oneThread;
  }
  if (!declarations.workgroupSize)
    return fail(ErrorKind::Unsupported,
                "cannot replay `{}`: neither the function nor its export shows a workgroup_size; "
                "dump the whole module with --mlir-print-ir-module-scope",
                nameOf(aware));
  if (declarations.subgroupSize.value_or(warpSize) != subgroupSizeOf(declarations))
    return fail(ErrorKind::Unsupported,
                "cannot replay `{}` with subgroup_size = {}: a CUDA warp has {} threads",
                nameOf(aware), *declarations.subgroupSize, warpSize);
  if (sharesPrivateMemory(launch))
    return fail(ErrorKind::Unsupported,
                "cannot replay `{}`: it needs all the threads, and they pass values through a "
                "buffer of which each has its own",
                nameOf(aware));
  return *declarations.workgroupSize;
}

/// A contraction of vectors that a whole warp or workgroup holds would be repeated by each thread.
Result<void> shareContractions(gpu::LaunchOp launch, Dim3 block, int64_t lanes) {
  const int64_t threads = block[0] * block[1] * block[2];
  const auto contractions = findAll<vector::ContractionOp>(launch);
  if (contractions.empty() || threads % lanes != 0 || contains(launch, hasBranches))
    return {};
  const Uniformity uniformity(launch, block, lanes);
  const auto scopes = llvm::map_to_vector(
      contractions, [&](mlir::Operation *op) { return uniformity.agreeingOn(op); });
  for (const auto [op, scope] : llvm::zip(contractions, scopes)) {
    if (scope != Scope::Thread)
      contractInMemory(op, scope == Scope::Warp ? threads / lanes : 1, scratchAttribute);
  }
  TRY(placeAllocations(launch));
  return {};
}

/// Who shares a piece of work: this one's number among them, and how many they are.
struct Team {
  mlir::Value id;
  int64_t size = 1;
};

class Distributor {
public:
  Distributor(MlirSession &session, gpu::LaunchOp launch, Dim3 block, int64_t lanes)
      : session_(session), launch_(launch), block_(block), threads_(block[0] * block[1] * block[2]),
        lanes_(lanes), uniformity_(launch, block, lanes), branches_(contains(launch, hasBranches)),
        perThread_(contains(launch, knowsThreads) && !contains(launch, isMapped)) {}

  /// Gives whether it has added barriers.
  Result<bool> run() {
    TRY(visitWithin(launch_));
    eraseNeedlessBarriers();
    return synchronizesWarps_ || !addedBarriers_.empty();
  }

private:
  static llvm::SmallVector<mlir::Operation *> childrenOf(mlir::Operation *op) {
    llvm::SmallVector<mlir::Operation *> children;
    for (mlir::Region &region : op->getRegions())
      llvm::append_range(children, llvm::make_pointer_range(region.getOps()));
    return children;
  }

  Result<void> visitWithin(mlir::Operation *parent) {
    for (mlir::Operation *op : childrenOf(parent)) {
      if (isMapped(op)) {
        TRY(visitWithin(op));
        TRY(spreadMapped(op));
      } else if (const Scope scope = scopeSharing(op); scope != Scope::Thread) {
        TRY(runOnce(op, scope));
      } else {
        TRY(visitWithin(op));
      }
    }
    return {};
  }

  /// The threads that would all repeat the writes of `op`, if it can be given to some of them.
  Scope scopeSharing(mlir::Operation *op) const {
    // In a thread's own code a store means what it says. Guarding it would hide a race.
    if (branches_ || (perThread_ && !isParallelWork(op) && !isa<vector::TransferWriteOp>(op)))
      return Scope::Thread;
    if (isProbe(op))
      return threads_ % lanes_ == 0 || uniformity_.agreeingOn(op) != Scope::Warp
                 ? uniformity_.agreeingOn(op)
                 : Scope::Thread;
    const llvm::SmallVector<mlir::Value> written = buffersWrittenWithin(op);
    if (written.empty() || llvm::any_of(written, isPrivate) || !op->use_empty() ||
        contains(op, [](mlir::Operation *inner) {
          return isMapped(inner) || isa<gpu::BarrierOp>(inner);
        }))
      return Scope::Thread;
    const Scope scope = uniformity_.agreeingOn(op);
    return scope == Scope::Warp && threads_ % lanes_ != 0 ? Scope::Thread : scope;
  }

  /// Shares out the parallel loops in `op`, and leaves its other writes to the first thread.
  Result<void> runOnce(mlir::Operation *op, Scope scope) {
    if (buffersWrittenWithin(op).empty() && !contains(op, isProbe))
      return {};
    Emitter emit(op);
    if (isLinalg(op)) {
      for (mlir::Operation *loop : TRY(lowerToLoops(session_, op)))
        TRY(runOnce(loop, scope));
    } else if (isParallelLoop(op)) {
      synchronizeAround(op, scope);
      spread(emit, op, threadsOf(emit, scope));
    } else if (op->getNumRegions() != 0 && (!op->use_empty() || contains(op, isParallelWork))) {
      for (mlir::Operation *child : childrenOf(op))
        TRY(runOnce(child, scope));
    } else if (threads_ > 1) {
      synchronizeAround(op, scope);
      emit.enterIf(emit.equal(threadsOf(emit, scope).id, emit.index(0)));
      op->moveBefore(emit.getInsertionBlock(), emit.getInsertionPoint());
    }
    return {};
  }

  /// Iterations are independent, so any thread may take any; and there may be more than threads.
  Result<void> spreadMapped(mlir::Operation *loop) {
    const Mapping mapping = mappingOf(loop);
    const Scope reaching = uniformity_.reaching(loop);
    if (mapping == Mapping::Workgroups || mapping == Mapping::Other || branches_ ||
        !isParallelLoop(loop))
      return fail(ErrorKind::Unsupported,
                  "cannot replay `scf.forall`: inside a workgroup, only those on memrefs that are "
                  "mapped to warps, threads or lanes, in structured code, can be replayed");
    if (mapping != Mapping::Threads && threads_ > 1 && threads_ % lanes_ != 0)
      return fail(ErrorKind::Unsupported,
                  "cannot replay `scf.forall` over warps or lanes: the workgroup's {} threads are "
                  "not whole warps",
                  threads_);
    if (mapping == Mapping::Warps && reaching != Scope::Workgroup)
      return fail(ErrorKind::Unsupported,
                  "cannot replay `scf.forall` over warps: not all threads reach it together");

    const Scope scope = mapping == Mapping::Lanes ? Scope::Warp : reaching;
    Emitter emit(loop);
    const Team team = mapping == Mapping::Warps ? warps(emit) : threadsOf(emit, scope);
    if (mapping == Mapping::Threads && contains<gpu::BarrierOp>(loop) &&
        constantOf(countIterations(emit, dimensionsOf(emit, loop))) != team.size)
      return fail(ErrorKind::Unsupported,
                  "cannot replay `gpu.barrier` in an `scf.forall` that does not have one iteration "
                  "for each thread");
    if (reaching <= scope)
      synchronizeAround(loop, scope);
    spread(emit, loop, team);
    return {};
  }

  static void spread(Emitter &emit, mlir::Operation *loop, Team team) {
    const auto dimensions = dimensionsOf(emit, loop);
    dealOut(emit, dimensions, team.id, emit.index(team.size));
    moveBody(emit, loop);
  }

  Team threadsOf(Emitter &emit, Scope scope) const {
    if (scope == Scope::Thread || threads_ == 1)
      return {emit.index(0), 1};
    const mlir::Value id = threadNumber(emit, block_);
    if (scope == Scope::Workgroup)
      return {id, threads_};
    return {emit.fold<arith::RemUIOp>(id, emit.index(lanes_)), lanes_};
  }

  Team warps(Emitter &emit) const {
    return {gpu::SubgroupIdOp::create(emit, nullptr), (threads_ + lanes_ - 1) / lanes_};
  }

  /// Other threads may still be reading what `op` writes, and may read it next.
  void synchronizeAround(mlir::Operation *op, Scope scope) {
    if (threads_ == 1 || scope == Scope::Thread)
      return;
    synchronizesWarps_ |= scope == Scope::Warp;
    Emitter emit(op);
    for (mlir::Operation *next : {op, op->getNextNode()}) {
      emit.setInsertionPoint(next);
      if (scope == Scope::Workgroup)
        addedBarriers_.push_back(gpu::BarrierOp::create(emit));
      else if (lanes_ == warpSize)
        syncWarp(emit, emit.getLoc());
      else
        makeStandIn(emit, subgroupBarrierOp, {});
    }
  }

  /// Whether nothing touches memory between `barrier` and the next one, or the kernel's edge.
  bool isNeedless(mlir::Operation *barrier, bool forward) const {
    const auto step = [&](mlir::Operation *op) {
      return forward ? op->getNextNode() : op->getPrevNode();
    };
    mlir::Operation *op = step(barrier);
    while (op && (mlir::isMemoryEffectFree(op) || isa<memref::AllocaOp>(op)))
      op = step(op);
    return op ? isa<gpu::BarrierOp>(op) : barrier->getParentOp() == launch_;
  }

  void eraseNeedlessBarriers() {
    llvm::erase_if(addedBarriers_, [&](mlir::Operation *barrier) {
      const bool needless = isNeedless(barrier, true) || isNeedless(barrier, false);
      if (needless)
        barrier->erase();
      return needless;
    });
  }

  MlirSession &session_;
  gpu::LaunchOp launch_;
  Dim3 block_;
  int64_t threads_;
  /// Of a subgroup.
  int64_t lanes_;
  Uniformity uniformity_;
  bool branches_;
  /// IREE has distributed the code: it uses thread ids, and no mapped forall is left.
  bool perThread_;
  llvm::SmallVector<mlir::Operation *> addedBarriers_;
  bool synchronizesWarps_ = false;
};

} // namespace

Result<Dim3> distributeOverThreads(MlirSession &session, gpu::LaunchOp launch,
                                   const Declarations &declarations, Caveats &caveats) {
  const Dim3 block = TRY(chooseBlock(launch, declarations));
  // Before that, no pass has had a say in how the threads wait for each other.
  const bool statesThreads = contains(launch, [](mlir::Operation *op) {
    return isMapped(op) || knowsThreads(op) || isa<gpu::BarrierOp, gpu::DynamicSharedMemoryOp>(op);
  });
  const int64_t lanes = subgroupSizeOf(declarations);
  TRY(shareContractions(launch, block, lanes));
  if (!contains(launch, hasBranches) && loopOverWideVectors(launch, block))
    TRY(placeAllocations(launch));
  const bool addsBarriers = TRY(Distributor(session, launch, block, lanes).run());
  if (statesThreads && (addsBarriers || block != declarations.workgroupSize.value_or(block)))
    addCaveat(caveats, ownBarriersCaveat());
  return block;
}

int64_t subgroupSizeOf(const Declarations &declarations) {
  const bool isWide =
      declarations.target == Target::Hip && declarations.subgroupSize == 2 * warpSize;
  return isWide ? 2 * warpSize : warpSize;
}

mlir::Value threadNumber(Emitter &emit, Dim3 block) {
  mlir::Value number = emit.index(0);
  for (size_t axis = block.size(); axis-- > 0;) {
    if (block[axis] > 1)
      number = emit.fold<arith::AddIOp>(emit.fold<arith::MulIOp>(number, emit.index(block[axis])),
                                        emit.gpuQuery<gpu::ThreadIdOp>(axis));
  }
  return number;
}

Caveat ownBarriersCaveat() {
  return {CaveatKind::Redone,
          "the replay shares out a workgroup's work and places barriers itself, which hides a "
          "missing barrier",
          {"gpu.barrier", "iree_gpu.barrier_region", "iree_gpu.value_barrier"}};
}

} // namespace irscope::iree
