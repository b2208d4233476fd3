#include "replay/compile/lowering/Mappings.h"

#include "replay/compile/lowering/Expansions.h"
#include "replay/compile/lowering/NvidiaDialects.h"

#include <mlir/Dialect/GPU/Transforms/ParallelLoopMapper.h>

namespace irscope {
namespace {

using mlir::Value;

/// 0 for those that are not a run of threads within a block.
int64_t threadsIn(Worker worker) {
  switch (worker) {
  case Worker::Warpgroup:
    return 128;
  case Worker::Warp:
    return 32;
  case Worker::Thread:
  case Worker::Lane:
    return 1;
  default:
    return 0;
  }
}

template <typename Id, typename Size> Team wholeOf(Emitter &emit) {
  Team team{emit.index(0), emit.index(1)};
  for (const gpu::Dimension axis : {gpu::Dimension::x, gpu::Dimension::y, gpu::Dimension::z}) {
    const Value place = arith::MulIOp::create(emit, Id::create(emit, axis), team.size);
    team.id = arith::AddIOp::create(emit, team.id, place);
    team.size = arith::MulIOp::create(emit, team.size, Size::create(emit, axis));
  }
  return team;
}

/// How many threads run `loop` together; 0 for the whole block.
int64_t threadsSharing(mlir::Operation *loop) {
  const int64_t around = threadsIn(workerAround(loop));
  return workerOf(loop) == Worker::Lane && around != 1 ? threadsIn(Worker::Warp) : around;
}

/// The outermost launch, kernel module or loop over blocks around `op`; else null.
mlir::Operation *kernelAround(mlir::Operation *op) {
  mlir::Operation *kernel = nullptr;
  for (op = op->getParentOp(); op; op = op->getParentOp())
    if (mlir::isa<gpu::LaunchOp, gpu::GPUModuleOp>(op) || workerOf(op) == Worker::Block)
      kernel = op;
  return kernel;
}

} // namespace

Worker workerOf(mlir::Operation *loop) {
  auto forall = dyn_cast<scf::ForallOp>(loop);
  const auto mapping = forall ? forall.getMappingAttr()
                              : loop->getAttrOfType<mlir::ArrayAttr>(gpu::getMappingAttrName());
  if (!mapping || mapping.empty())
    return Worker::None;
  const mlir::Attribute first = mapping[0];
  return mlir::isa<gpu::GPUBlockMappingAttr>(first)       ? Worker::Block
         : mlir::isa<gpu::GPUWarpgroupMappingAttr>(first) ? Worker::Warpgroup
         : mlir::isa<gpu::GPUWarpMappingAttr>(first)      ? Worker::Warp
         : mlir::isa<gpu::GPUThreadMappingAttr>(first)    ? Worker::Thread
         : mlir::isa<gpu::GPULaneMappingAttr>(first)      ? Worker::Lane
                                                          : Worker::None;
}

Worker workerAround(mlir::Operation *op) {
  for (op = op->getParentOp(); op; op = op->getParentOp())
    if (workerOf(op) != Worker::None)
      return workerOf(op);
  return Worker::None;
}

void sinkKernelAllocations(mlir::Operation *module) {
  for (mlir::Operation *allocation : findAllocations(module)) {
    const mlir::Type type = bufferOf(allocation).getType();
    if (kernelAround(allocation) || !(isStaticSharedMemory(type) || isStaticPrivateMemory(type)))
      continue;
    llvm::SmallPtrSet<mlir::Operation *, 2> kernels;
    llvm::SmallVector<mlir::Operation *> frees;
    for (mlir::Operation *user : allocation->getUsers())
      if (isa<memref::DeallocOp>(user))
        frees.push_back(user);
      else
        kernels.insert(kernelAround(user));
    if (kernels.size() != 1 || kernels.contains(nullptr))
      continue;
    for (mlir::Operation *free : frees)
      free->erase();
    allocation->moveBefore(&(*kernels.begin())->getRegion(0).front().front());
  }
}

Team teamOf(Emitter &emit, mlir::Operation *loop) {
  if (workerOf(loop) == Worker::Block)
    return workerAround(loop) == Worker::None ? wholeOf<gpu::BlockIdOp, gpu::GridDimOp>(emit)
                                              : Team{emit.index(0), emit.index(1)};
  Team team = wholeOf<gpu::ThreadIdOp, gpu::BlockDimOp>(emit);
  if (const int64_t sharing = threadsSharing(loop); sharing != 0) {
    const Value id = arith::RemUIOp::create(emit, team.id, emit.index(sharing));
    // The block's last run may be short.
    const Value start = arith::SubIOp::create(emit, team.id, id);
    const Value left = arith::SubIOp::create(emit, team.size, start);
    team = {id, arith::MinUIOp::create(emit, left, emit.index(sharing))};
  }
  const int64_t width = threadsIn(workerOf(loop));
  const Value padded = arith::AddIOp::create(emit, team.size, emit.index(width - 1));
  return {arith::DivUIOp::create(emit, team.id, emit.index(width)),
          arith::DivUIOp::create(emit, padded, emit.index(width))};
}

void joinTeam(Emitter &emit, mlir::Operation *loop) {
  if (workerOf(loop) == Worker::Block)
    return;
  if (threadsIn(workerAround(loop)) == 0) {
    gpu::BarrierOp::create(emit);
  } else if (threadsSharing(loop) != 1) {
    syncWarp(emit, emit.getLoc());
  }
}

} // namespace irscope
