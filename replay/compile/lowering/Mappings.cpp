#include "replay/compile/lowering/Mappings.h"

#include "replay/compile/lowering/Expansions.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>

namespace irscope {
namespace {

namespace arith = mlir::arith;
namespace gpu = mlir::gpu;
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

template <typename Id, typename Size> Team wholeOf(mlir::ImplicitLocOpBuilder &builder) {
  Team team{arith::ConstantIndexOp::create(builder, 0), arith::ConstantIndexOp::create(builder, 1)};
  for (const gpu::Dimension axis : {gpu::Dimension::x, gpu::Dimension::y, gpu::Dimension::z}) {
    const Value place = arith::MulIOp::create(builder, Id::create(builder, axis), team.size);
    team.id = arith::AddIOp::create(builder, team.id, place);
    team.size = arith::MulIOp::create(builder, team.size, Size::create(builder, axis));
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
  const auto mapping = loop->getAttrOfType<mlir::ArrayAttr>("mapping");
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
  for (const char *name : {"memref.alloc", "memref.alloca"})
    for (mlir::Operation *allocation : allNamed(module, name)) {
      const mlir::Type type = allocation->getResult(0).getType();
      if (kernelAround(allocation) || !(isStaticSharedMemory(type) || isStaticPrivateMemory(type)))
        continue;
      llvm::SmallPtrSet<mlir::Operation *, 2> kernels;
      llvm::SmallVector<mlir::Operation *> frees;
      for (mlir::Operation *user : allocation->getUsers())
        if (user->getName().getStringRef() == "memref.dealloc")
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

Team teamOf(mlir::ImplicitLocOpBuilder &builder, mlir::Operation *loop) {
  const auto constant = [&](int64_t value) -> Value {
    return arith::ConstantIndexOp::create(builder, value);
  };
  if (workerOf(loop) == Worker::Block)
    return workerAround(loop) == Worker::None ? wholeOf<gpu::BlockIdOp, gpu::GridDimOp>(builder)
                                              : Team{constant(0), constant(1)};
  Team team = wholeOf<gpu::ThreadIdOp, gpu::BlockDimOp>(builder);
  if (const int64_t sharing = threadsSharing(loop); sharing != 0) {
    const Value id = arith::RemUIOp::create(builder, team.id, constant(sharing));
    // The block's last run may be short.
    const Value start = arith::SubIOp::create(builder, team.id, id);
    const Value left = arith::SubIOp::create(builder, team.size, start);
    team = {id, arith::MinUIOp::create(builder, left, constant(sharing))};
  }
  const int64_t width = threadsIn(workerOf(loop));
  const Value padded = arith::AddIOp::create(builder, team.size, constant(width - 1));
  return {arith::DivUIOp::create(builder, team.id, constant(width)),
          arith::DivUIOp::create(builder, padded, constant(width))};
}

void joinTeam(mlir::ImplicitLocOpBuilder &builder, mlir::Operation *loop) {
  if (workerOf(loop) == Worker::Block)
    return;
  if (threadsIn(workerAround(loop)) == 0) {
    gpu::BarrierOp::create(builder);
  } else if (threadsSharing(loop) != 1) {
    builder.getContext()->getOrLoadDialect("nvvm");
    const Value allLanes = arith::ConstantIntOp::create(builder, -1, 32);
    builder.mlir::OpBuilder::create(builder.getLoc(), builder.getStringAttr("nvvm.bar.warp.sync"),
                                    allLanes);
  }
}

} // namespace irscope
