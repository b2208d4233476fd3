#include "replay/compile/iree/Launches.h"

#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/LaunchPlan.h"
#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/Uniformity.h"
#include "replay/compile/iree/Workgroup.h"

#include <mlir/IR/IRMapping.h>

namespace irscope::iree {
namespace {

constexpr std::array<int64_t, 3> maxGrid{INT32_MAX, 65535, 65535};
/// The operands of a launch are the grid, the block and the bytes of shared memory.
constexpr unsigned firstBlockOperand = 3;
constexpr unsigned sharedBytesOperand = 6;
/// Its body takes the ids and the sizes of the block and the thread.
constexpr size_t launchArguments = 12;

/// The dimensions that go to one axis of the grid. The last axis takes all that are left.
llvm::SmallVector<LoopDimension> alongAxis(llvm::ArrayRef<LoopDimension> dimensions, size_t axis) {
  return llvm::filter_to_vector(dimensions, [&](const LoopDimension &dimension) {
    return std::min<size_t>(dimension.rank, maxGrid.size() - 1) == axis;
  });
}

/// Workgroups loop over the iterations past CUDA's limits, and a grid cannot be empty.
mlir::Value gridSize(Emitter &emit, llvm::ArrayRef<LoopDimension> dimensions, size_t axis) {
  const mlir::Value count = countIterations(emit, alongAxis(dimensions, axis));
  return emit.arith("minsi", emit.arith("maxsi", count, emit.index(1)), emit.index(maxGrid[axis]));
}

class LaunchBuilder {
public:
  LaunchBuilder(MlirSession &session, mlir::Operation *host, const Declarations &declarations,
                Caveats &caveats)
      : session_(session), declarations_(declarations), caveats_(caveats),
        host_(host->getRegion(0).front().getTerminator()) {}

  /// Runs all of `dispatch` in each workgroup of one launch.
  Result<void> launchWhole(mlir::Operation *dispatch, std::optional<WorkgroupCounts> counts) {
    if (!counts)
      counts.emplace().fill(host_.index(1));
    mlir::Operation *launch = createLaunch({counts->begin(), counts->end()});
    mlir::Region &body = launch->getRegion(0);
    mlir::Region &code = dispatch->getRegion(0);
    body.front().getOperations().splice(body.front().end(), code.front().getOperations());
    body.getBlocks().splice(body.end(), code.getBlocks(), std::next(code.begin()), code.end());
    for (mlir::Operation *exit : findAll(launch, "func.return")) {
      Emitter(exit).make("gpu.terminator");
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
  mlir::Operation *createLaunch(llvm::SmallVector<mlir::Value> operands) {
    operands.append(3, host_.index(1));
    operands.push_back(host_.integer(0, host_.getI32Type()));
    const llvm::SmallVector<mlir::Type> arguments(launchArguments, host_.getIndexType());
    return host_.make("gpu.launch", operands, {},
                      {host_.segments({0, 1, 1, 1, 1, 1, 1, 0, 0, 0, 1})},
                      {mlir::TypeRange(arguments)});
  }

  Result<void> launchPart(const PlannedLaunch &part) {
    mlir::Operation *last = part.operations.back();
    const bool hasGrid = mappingOf(last) == Mapping::Workgroups;
    llvm::SmallVector<LoopDimension> dimensions;
    if (hasGrid)
      dimensions =
          dimensionsOf(host_, last, llvm::map_to_vector(last->getOperands(), [&](auto bound) {
                         return onHost_.lookupOrDefault(bound);
                       }));
    mlir::Operation *launch =
        createLaunch({gridSize(host_, dimensions, 0), gridSize(host_, dimensions, 1),
                      gridSize(host_, dimensions, 2)});

    Emitter emit(launch);
    emit.enter(launch, "gpu.terminator");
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
    const auto dimensions = dimensionsOf(emit, forall, forall->getOperands());
    for (size_t axis = maxGrid.size(); axis-- > 0;)
      dealOut(emit, alongAxis(dimensions, axis), emit.gpuQuery("gpu.block_id", axis),
              gridSize(emit, dimensions, axis));
    // A workgroup that takes several iterations uses the same memory for each.
    if (sharesMemory && emit.getInsertionBlock() != outside)
      emit.make("gpu.barrier");
    moveBody(emit, forall);
  }

  Result<void> finish(mlir::Operation *launch) {
    const int64_t sharedBytes = TRY(placeAllocations(launch));
    const Dim3 block = TRY(distributeOverThreads(session_, launch, declarations_, caveats_));
    Emitter emit(launch);
    for (unsigned axis = 0; axis < block.size(); ++axis)
      launch->setOperand(firstBlockOperand + axis, emit.index(block[axis]));
    launch->setOperand(sharedBytesOperand, emit.integer(sharedBytes, emit.getI32Type()));
    return {};
  }

  MlirSession &session_;
  const Declarations &declarations_;
  Caveats &caveats_;
  Emitter host_;
  mlir::IRMapping onHost_;
};

/// Whether `dispatch` has a workgroup forall. Fails for one that cannot become a grid.
Result<bool> findGrid(mlir::Operation *dispatch) {
  bool found = false;
  for (mlir::Operation *forall : findAll(dispatch, "scf.forall")) {
    if (mappingOf(forall) != Mapping::Workgroups)
      continue;
    if (forall->getParentOp() != dispatch)
      return fail(ErrorKind::Unsupported,
                  "cannot replay a workgroup `scf.forall` inside `{}`: only one directly in the "
                  "dispatch becomes a grid",
                  nameOf(forall->getParentOp()));
    if (!isParallelLoop(forall) || !dispatch->getRegion(0).hasOneBlock() ||
        usesWorkgroupIds(dispatch))
      return fail(ErrorKind::Unsupported,
                  "cannot replay a workgroup `scf.forall` that has results, or that stands beside "
                  "branches or `hal.interface.workgroup.id`");
    found = true;
  }
  return found;
}

} // namespace

bool usesWorkgroupIds(mlir::Operation *dispatch) {
  return contains(dispatch, [](mlir::Operation *op) {
    return (nameOf(op) == "gpu.block_id" || nameOf(op) == "gpu.grid_dim") && !op->use_empty();
  });
}

Result<void> buildLaunches(MlirSession &session, mlir::Operation *dispatch,
                           const HostFunction &host, const Declarations &declarations,
                           Caveats &caveats) {
  const bool hasGrid = TRY(findGrid(dispatch));
  mlir::Block &body = dispatch->getRegion(0).front();
  for (mlir::Operation *copy : findAll(dispatch, "memref.copy"))
    lowerCopy(copy);

  LaunchBuilder builder(session, host.function, declarations, caveats);
  if (!hasGrid &&
      (host.counts || !dispatch->getRegion(0).hasOneBlock() || contains(dispatch, knowsThreads)))
    TRY(builder.launchWhole(dispatch, host.counts));
  else
    TRY(builder.follow(TRY(planLaunches(body)), body));
  return {};
}

} // namespace irscope::iree
