#include "replay/compile/iree/hip/SubgroupOperations.h"

#include "replay/compile/iree/StandIns.h"
#include "replay/compile/iree/Workgroup.h"
#include "replay/compile/iree/hip/Lockstep.h"
#include "replay/compile/iree/hip/MatrixProducts.h"

#include <mlir/Dialect/GPU/Utils/GPUUtils.h>

namespace irscope::iree {
namespace {

bool isQuery(mlir::Operation *op) {
  return isa<gpu::LaneIdOp, gpu::SubgroupIdOp, gpu::SubgroupSizeOp, gpu::NumSubgroupsOp>(op);
}

/// Whether lanes pass values to one another in `op`.
bool isExchange(mlir::Operation *op) {
  return knowsThreads(op) && !isQuery(op) && !isa<gpu::ThreadIdOp, gpu::BlockDimOp>(op);
}

Value answer(Emitter &emit, mlir::Operation *query, const Subgroup &subgroup) {
  return isa<gpu::LaneIdOp>(query)         ? subgroup.lane()
         : isa<gpu::SubgroupIdOp>(query)   ? subgroup.id()
         : isa<gpu::SubgroupSizeOp>(query) ? emit.index(subgroup.size())
                                           : emit.index(subgroup.count());
}

Value laneOf(Emitter &emit, const Subgroup &subgroup) {
  return emit.fold<arith::IndexCastUIOp>(emit.getI32Type(), subgroup.lane());
}

/// Where the source is not valid, the value is poison.
Values shuffle(Emitter &emit, gpu::ShuffleOp op, Subgroup &subgroup) {
  using enum gpu::ShuffleMode;
  const gpu::ShuffleMode mode = op.getMode();
  const Value lane = laneOf(emit, subgroup);
  const Value offset = op.getOffset();
  const Value source = mode == XOR    ? emit.fold<arith::XOrIOp>(lane, offset)
                       : mode == UP   ? emit.fold<arith::SubIOp>(lane, offset)
                       : mode == DOWN ? emit.fold<arith::AddIOp>(lane, offset)
                                      : offset;
  const bool withinWarp = op->hasAttr(withinWarpAttribute) ||
                          (mode == XOR && (constantOf(offset).value_or(warpSize) & warpSize) == 0);
  return {subgroup.read(emit, op.getValue(),
                        emit.fold<arith::AndIOp>(source, emit.i32(subgroup.size() - 1)),
                        withinWarp),
          emit.fold<arith::CmpIOp>(arith::CmpIPredicate::ult, source, op.getWidth())};
}

Lowered reduce(Emitter &emit, gpu::SubgroupReduceOp op, Subgroup &subgroup) {
  const int64_t stride = op.getClusterStride();
  const int64_t span = op.getClusterSize() ? stride * *op.getClusterSize() : subgroup.size();
  if (span > subgroup.size())
    return fail(ErrorKind::Unsupported,
                "cannot replay `gpu.subgroup_reduce`: its clusters span over {} lanes",
                subgroup.size());
  const Value lane = laneOf(emit, subgroup);
  Value value = op.getValue();
  for (int64_t distance = stride; distance < span; distance *= 2) {
    const Value other = subgroup.read(
        emit, value, emit.fold<arith::XOrIOp>(lane, emit.i32(distance)), distance < warpSize);
    value = vector::makeArithReduction(emit, emit.getLoc(), gpu::convertReductionKind(op.getOp()),
                                       value, other);
  }
  return Values{value};
}

Lowered lower(mlir::Operation *op, Subgroup &subgroup) {
  Emitter emit(op);
  if (isQuery(op))
    return Values{answer(emit, op, subgroup)};
  if (nameOf(op) == subgroupBarrierOp) {
    subgroup.wait(emit);
    return {};
  }
  if (nameOf(op) == matrixProductOp)
    return Values{TRY(multiplyInSubgroup(emit, op, subgroup))};
  if (const auto exchange = dyn_cast<gpu::ShuffleOp>(op))
    return shuffle(emit, exchange, subgroup);
  if (const auto reduction = dyn_cast<gpu::SubgroupReduceOp>(op))
    return reduce(emit, reduction, subgroup);
  if (auto broadcast = dyn_cast<gpu::SubgroupBroadcastOp>(op);
      broadcast && mlir::getElementTypeOrSelf(broadcast.getType()).isIntOrIndexOrFloat()) {
    const Value lane = broadcast.getLane() ? broadcast.getLane() : emit.i32(0);
    return Values{subgroup.read(emit, broadcast.getSrc(),
                                emit.fold<arith::AndIOp>(lane, emit.i32(subgroup.size() - 1)),
                                false)};
  }
  return fail(ErrorKind::Unsupported, "cannot replay `{}` on the subgroups of an AMD GPU",
              nameOf(op));
}

Result<void> checkExchange(mlir::Operation *op, bool areWhole, const Uniformity &uniformity) {
  if (areWhole && uniformity.reaching(op) != Scope::Thread)
    return {};
  return fail(
      ErrorKind::Unsupported,
      "cannot replay {}: irscope cannot show that all the lanes of a subgroup reach it together",
      nameOf(op) == matrixProductOp ? "a matrix instruction" : "an exchange between lanes");
}

} // namespace

Result<void> lowerSubgroups(mlir::Operation *kernel, Dim3 block, const Declarations &declarations) {
  const int64_t size = subgroupSizeOf(declarations);
  const bool areWhole = block[0] * block[1] * block[2] % size == 0;
  const auto isAboutLanes = [](mlir::Operation *op) {
    return isExchange(op) || isa<gpu::LaneIdOp, gpu::SubgroupSizeOp>(op);
  };
  const Uniformity uniformity(kernel, block, size);
  if (areWhole)
    keepLockstep(kernel, uniformity);

  llvm::SmallVector<mlir::Operation *> found;
  kernel->walk([&](mlir::Operation *op) {
    // Barriers and ballots for a subgroup of 32 are a warp's own already.
    const bool isDone = isInDialect(op, "nvvm") && size == warpSize;
    if ((isQuery(op) || isExchange(op) || nameOf(op) == subgroupBarrierOp) && !isDone)
      found.push_back(op);
  });
  if (found.empty())
    return {};
  if (declarations.subgroupSize != size && llvm::any_of(found, isAboutLanes))
    return fail(
        ErrorKind::Unsupported,
        "cannot replay work on lanes: neither the function nor its export shows a "
        "subgroup_size of 32 or 64; dump the whole module with --mlir-print-ir-module-scope");
  for (mlir::Operation *op : llvm::make_filter_range(found, isExchange))
    TRY(checkExchange(op, areWhole, uniformity));

  Subgroup subgroup(kernel, block, size);
  for (mlir::Operation *op : found)
    op->replaceAllUsesWith(TRY(lower(op, subgroup)));
  for (mlir::Operation *op : found)
    op->erase();
  return {};
}

} // namespace irscope::iree
