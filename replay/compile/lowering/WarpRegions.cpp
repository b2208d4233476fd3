#include "replay/compile/lowering/WarpRegions.h"

#include "replay/compile/UsedPasses.h"
#include "replay/compile/lowering/NvidiaDialects.h"

#include <mlir/Dialect/Vector/Transforms/VectorDistribution.h>
#include <mlir/IR/TypeUtilities.h>
#include <mlir/Transforms/GreedyPatternRewriteDriver.h>

namespace irscope {
namespace {

using Region = gpu::WarpExecuteOnLane0Op;

constexpr int64_t warpSize = 32;
constexpr int64_t mostWarps = 32;

void joinWarp(mlir::Location location, mlir::OpBuilder &builder, Region /*region*/) {
  syncWarp(builder, location);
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

  const mlir::Value warp = gpu::SubgroupIdOp::create(builder, location, nullptr);
  return viewPart(builder, location, memref::AllocOp::create(builder, location, whole), warp);
}

} // namespace

Result<void> expandLaneZeroRegions(mlir::Operation *root) {
  const llvm::SmallVector<Region> regions = findAll<Region>(root);
  if (regions.empty())
    return {};
  for (Region region : regions)
    if (region.getWarpSize() != warpSize && region.getArgs().size() + region.getNumResults() > 0)
      return fail(ErrorKind::Unsupported,
                  "`gpu.warp_execute_on_lane_0` passes values among {} lanes, and a warp has {}",
                  region.getWarpSize(), warpSize);

  root->getContext()
      ->loadDialect<affine::AffineDialect, arith::ArithDialect, memref::MemRefDialect,
                    scf::SCFDialect, ub::UBDialect, vector::VectorDialect>();
  const mlir::vector::WarpExecuteOnLane0LoweringOptions options{allocateForWarp, joinWarp};
  mlir::RewritePatternSet patterns(root->getContext());
  mlir::vector::populateWarpExecuteOnLane0OpToScfForPattern(patterns, options);
  // What is left over is reported later.
  (void)mlir::applyOpPatternsGreedily(
      llvm::to_vector_of<mlir::Operation *>(regions), std::move(patterns),
      mlir::GreedyRewriteConfig().enableFolding(false).setStrictness(
          mlir::GreedyRewriteStrictness::ExistingOps));
  noteUsedPass("test-vector-warp-distribute");
  return {};
}

} // namespace irscope
