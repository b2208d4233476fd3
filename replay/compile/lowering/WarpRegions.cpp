#include "replay/compile/lowering/WarpRegions.h"

#include "replay/compile/UsedPasses.h"
#include "replay/compile/lowering/Expansions.h"

#include <mlir/Dialect/Arith/IR/Arith.h>
#include <mlir/Dialect/GPU/IR/GPUDialect.h>
#include <mlir/Dialect/MemRef/IR/MemRef.h>
#include <mlir/Dialect/Vector/Transforms/VectorDistribution.h>
#include <mlir/IR/TypeUtilities.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

namespace irscope {
namespace {

namespace gpu = mlir::gpu;
namespace memref = mlir::memref;
using Region = gpu::WarpExecuteOnLane0Op;

constexpr int64_t warpSize = 32;
constexpr int64_t mostWarps = 32;

void joinWarp(mlir::Location location, mlir::OpBuilder &builder, Region /*region*/) {
  const mlir::Value everyLane = mlir::arith::ConstantIntOp::create(builder, location, -1, 32);
  builder.create(location, builder.getStringAttr("nvvm.bar.warp.sync"), everyLane);
}

mlir::Value allocateForWarp(mlir::Location location, mlir::OpBuilder &builder, Region region,
                            mlir::Type type) {
  // In a loop, a lane may still be reading what the last iteration has left.
  joinWarp(location, builder, region);
  const auto vector = mlir::dyn_cast<mlir::VectorType>(type);
  const llvm::SmallVector<int64_t> part(vector ? vector.getShape() : llvm::ArrayRef<int64_t>(1));
  llvm::SmallVector<int64_t> shape{mostWarps};
  shape.append(part);
  const auto whole =
      mlir::MemRefType::get(shape, mlir::getElementTypeOrSelf(type), mlir::AffineMap(),
                            builder.getAttr<gpu::AddressSpaceAttr>(gpu::AddressSpace::Workgroup));

  llvm::SmallVector<mlir::OpFoldResult> offsets(shape.size(), builder.getIndexAttr(0));
  offsets.front() = gpu::SubgroupIdOp::create(builder, location, nullptr).getResult();
  shape.front() = 1;
  const auto sizes = mlir::getAsIndexOpFoldResult(builder.getContext(), shape);
  const llvm::SmallVector<mlir::OpFoldResult> strides(shape.size(), builder.getIndexAttr(1));
  return memref::SubViewOp::create(
      builder, location,
      memref::SubViewOp::inferRankReducedResultType(part, whole, offsets, sizes, strides),
      memref::AllocOp::create(builder, location, whole), offsets, sizes, strides);
}

} // namespace

Result<void> expandLaneZeroRegions(mlir::Operation *root) {
  const std::vector<mlir::Operation *> regions = allNamed(root, Region::getOperationName());
  if (regions.empty())
    return {};
  for (mlir::Operation *op : regions)
    if (auto region = mlir::cast<Region>(op);
        region.getWarpSize() != warpSize && region.getArgs().size() + op->getNumResults() > 0)
      return fail(ErrorKind::Unsupported,
                  "`gpu.warp_execute_on_lane_0` passes values among {} lanes, and a warp has {}",
                  region.getWarpSize(), warpSize);

  for (const char *dialect : {"affine", "arith", "memref", "nvvm", "scf", "ub", "vector"})
    root->getContext()->getOrLoadDialect(dialect);
  const mlir::vector::WarpExecuteOnLane0LoweringOptions options{allocateForWarp, joinWarp};
  mlir::RewritePatternSet patterns(root->getContext());
  mlir::vector::populateWarpExecuteOnLane0OpToScfForPattern(patterns, options);
  // What is left over is reported later.
  (void)mlir::applyOpPatternsGreedily(
      regions, std::move(patterns),
      mlir::GreedyRewriteConfig().enableFolding(false).setStrictness(
          mlir::GreedyRewriteStrictness::ExistingOps));
  noteUsedPass("test-vector-warp-distribute");
  return {};
}

} // namespace irscope
