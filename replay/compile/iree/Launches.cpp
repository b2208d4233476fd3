#include "replay/compile/iree/Launches.h"

#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/LaunchPlan.h"
#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/Uniformity.h"
#include "replay/compile/iree/Workgroup.h"
#include "replay/compile/iree/hip/AmdKernels.h"

#include <mlir/IR/IRMapping.h>

namespace irscope::iree {
namespace {

constexpr std::array<int64_t, 3> maxGrid{INT32_MAX, 65535, 65535};
constexpr int64_t maxStackElements = 4096;

/// The dimensions that go to one axis of the grid. The last axis takes all that are left.
llvm::SmallVector<LoopDimension> alongAxis(llvm::ArrayRef<LoopDimension> dimensions, size_t axis) {
  return llvm::filter_to_vector(dimensions, [&](const LoopDimension &dimension) {
    return std::min<size_t>(dimension.rank, maxGrid.size() - 1) == axis;
  });
}

/// Workgroups loop over the iterations past CUDA's limits, and a grid cannot be empty.
mlir::Value gridSize(Emitter &emit, llvm::ArrayRef<LoopDimension> dimensions, size_t axis) {
  const mlir::Value count = countIterations(emit, alongAxis(dimensions, axis));
  return emit.fold<arith::MinSIOp>(emit.fold<arith::MaxSIOp>(count, emit.index(1)),
                                   emit.index(maxGrid[axis]));
}

/// A CPU has room for far more than a GPU's stack holds. With one thread in a
/// workgroup, scratch memory serves as well.
void keepOffStack(gpu::LaunchOp launch) {
  for (mlir::Operation *allocation : findAllocations(launch))
    if (const mlir::MemRefType type = bufferOf(allocation).getType();
        !type.hasStaticShape() || type.getNumElements() > maxStackElements)
      markAsScratch(allocation);
}

class LaunchBuilder {
public:
  LaunchBuilder(MlirSession &session, func::FuncOp host, const Declarations &declarations,
                Caveats &caveats)
      : session_(session), declarations_(declarations), caveats_(caveats),
        host_(host.front().getTerminator()) {}

  /// Runs all of `dispatch` in each workgroup of one launch.
  Result<void> launchWhole(func::FuncOp dispatch, std::optional<WorkgroupCounts> counts) {
    if (!counts)
      counts.emplace().fill(host_.index(1));
    gpu::LaunchOp launch = createLaunch(*counts);
    mlir::Region &body = launch.getBody();
    mlir::Region &code = dispatch.getBody();
    body.front().getOperations().splice(body.front().end(), code.front().getOperations());
    body.getBlocks().splice(body.end(), code.getBlocks(), std::next(code.begin()), code.end());
    for (const func::ReturnOp exit : findAll<func::ReturnOp>(launch)) {
      Emitter emit(exit);
      gpu::TerminatorOp::create(emit);
      exit->erase();
    }
    return finish(launch);
  }

  Result<void> follow(const LaunchPlan &plan, mlir::Block &body) {
    auto next = plan.launches.begin();
    for (mlir::Operation &op : body) {
      if (plan.onHost.contains(&op)) {
        // Only the results are kept, since a launch may clone the regions of `op` again.
        mlir::IRMapping within = onHost_;
        onHost_.map(op.getResults(), host_.clone(op, within)->getResults());
      }
      if (next != plan.launches.end() && next->operations.back() == &op)
        TRY(launchPart(*next++));
    }
    return {};
  }

private:
  /// finish() sets its block and its shared memory.
  gpu::LaunchOp createLaunch(const WorkgroupCounts &grid) {
    const mlir::Value one = host_.index(1);
    return gpu::LaunchOp::create(host_, grid[0], grid[1], grid[2], one, one, one, host_.i32(0));
  }

  Result<void> launchPart(const PlannedLaunch &part) {
    mlir::Operation *last = part.operations.back();
    const bool hasGrid = mappingOf(last) == Mapping::Workgroups;
    llvm::SmallVector<LoopDimension> dimensions;
    if (hasGrid)
      dimensions = dimensionsOf(host_, last, onHost_);
    gpu::LaunchOp launch =
        createLaunch({gridSize(host_, dimensions, 0), gridSize(host_, dimensions, 1),
                      gridSize(host_, dimensions, 2)});

    Emitter emit(launch);
    emit.enterLaunch(launch);
    mlir::IRMapping inLaunch = onHost_;
    for (mlir::Operation *op : part.operations)
      last = emit.clone(*op, inLaunch);
    if (hasGrid)
      spreadOverGrid(last);
    return finish(launch);
  }

  static void spreadOverGrid(mlir::Operation *forall) {
    mlir::Block *outside = forall->getBlock();
    const bool sharesMemory = contains(forall, [](mlir::Operation *op) {
      return isScratch(op) || llvm::any_of(op->getOperands(), isInWorkgroupMemory);
    });
    Emitter emit(forall);
    const auto dimensions = dimensionsOf(emit, forall);
    for (size_t axis = maxGrid.size(); axis-- > 0;)
      dealOut(emit, alongAxis(dimensions, axis), emit.gpuQuery<gpu::BlockIdOp>(axis),
              gridSize(emit, dimensions, axis));
    // A workgroup that takes several iterations uses the same memory for each.
    if (sharesMemory && emit.getInsertionBlock() != outside)
      gpu::BarrierOp::create(emit);
    moveBody(emit, forall);
  }

  Result<void> finish(gpu::LaunchOp launch) {
    if (declarations_.target == Target::Cpu)
      keepOffStack(launch);
    const int64_t sharedBytes = TRY(placeAllocations(launch));
    const Dim3 block = TRY(distributeOverThreads(session_, launch, declarations_, caveats_));
    if (declarations_.target == Target::Hip)
      TRY(portAmdLaunch(launch, block, declarations_));
    Emitter emit(launch);
    launch.getBlockSizeXMutable().assign(emit.index(block[0]));
    launch.getBlockSizeYMutable().assign(emit.index(block[1]));
    launch.getBlockSizeZMutable().assign(emit.index(block[2]));
    launch.getDynamicSharedMemorySizeMutable().assign(emit.i32(sharedBytes));
    return {};
  }

  MlirSession &session_;
  const Declarations &declarations_;
  Caveats &caveats_;
  Emitter host_;
  mlir::IRMapping onHost_;
};

/// Whether `dispatch` has a workgroup forall. Fails for one that cannot become a grid.
Result<bool> findGrid(func::FuncOp dispatch) {
  bool found = false;
  for (mlir::Operation *forall : findAll<scf::ForallOp>(dispatch)) {
    if (mappingOf(forall) != Mapping::Workgroups)
      continue;
    if (forall->getParentOp() != dispatch)
      return fail(ErrorKind::Unsupported,
                  "cannot replay a workgroup `scf.forall` inside `{}`: only one directly in the "
                  "dispatch becomes a grid",
                  nameOf(forall->getParentOp()));
    if (!isParallelLoop(forall) || !dispatch.getBody().hasOneBlock() || usesWorkgroupIds(dispatch))
      return fail(ErrorKind::Unsupported,
                  "cannot replay a workgroup `scf.forall` that has results, or that stands beside "
                  "branches or `hal.interface.workgroup.id`");
    found = true;
  }
  return found;
}

} // namespace

bool usesWorkgroupIds(func::FuncOp dispatch) {
  return contains(dispatch, [](mlir::Operation *op) {
    return isa<gpu::BlockIdOp, gpu::GridDimOp>(op) && !op->use_empty();
  });
}

Result<void> buildLaunches(MlirSession &session, func::FuncOp dispatch, const HostFunction &host,
                           const Declarations &declarations, Caveats &caveats) {
  const bool hasGrid = TRY(findGrid(dispatch));
  mlir::Block &body = dispatch.getBody().front();
  for (const memref::CopyOp copy : findAll<memref::CopyOp>(dispatch))
    lowerCopy(copy);

  LaunchBuilder builder(session, host.function, declarations, caveats);
  if (!hasGrid &&
      (host.counts || !dispatch.getBody().hasOneBlock() || contains(dispatch, knowsThreads)))
    TRY(builder.launchWhole(dispatch, host.counts));
  else
    TRY(builder.follow(TRY(planLaunches(body)), body));
  return {};
}

} // namespace irscope::iree
