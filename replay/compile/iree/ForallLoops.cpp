#include "replay/compile/iree/ForallLoops.h"

#include "replay/compile/iree/StandIns.h"

#include <mlir/Dialect/Arith/Utils/Utils.h>
#include <mlir/Transforms/RegionUtils.h>

namespace irscope::iree {
namespace {

llvm::ArrayRef<mlir::Attribute> mappingListOf(mlir::Operation *op) {
  auto forall = dyn_cast<scf::ForallOp>(op);
  const mlir::ArrayAttr list = forall ? forall.getMappingAttr() : nullptr;
  return list ? list.getValue() : llvm::ArrayRef<mlir::Attribute>();
}

Mapping kindOf(mlir::Attribute attribute) {
  return isa<gpu::GPUBlockMappingAttr>(attribute)    ? Mapping::Workgroups
         : isa<gpu::GPUWarpMappingAttr>(attribute)   ? Mapping::Warps
         : isa<gpu::GPUThreadMappingAttr>(attribute) ? Mapping::Threads
         : isa<gpu::GPULaneMappingAttr>(attribute)   ? Mapping::Lanes
                                                     : Mapping::Other;
}

} // namespace

Mapping mappingOf(mlir::Operation *op) {
  const llvm::ArrayRef<mlir::Attribute> list = mappingListOf(op);
  if (list.empty())
    return Mapping::None;
  return llvm::all_equal(llvm::map_range(list, kindOf)) ? kindOf(list.front()) : Mapping::Other;
}

bool isParallelLoop(mlir::Operation *op) {
  return isa<scf::ForallOp, scf::ParallelOp>(op) && op->getNumResults() == 0;
}

bool isLinalg(mlir::Operation *op) {
  return isInDialect(op, "linalg") && !isa<linalg::YieldOp, linalg::IndexOp>(op);
}

llvm::SmallVector<LoopDimension> dimensionsOf(Emitter &emit, mlir::Operation *loop,
                                              const mlir::IRMapping &values) {
  const auto valuesOf = [&](llvm::ArrayRef<mlir::OpFoldResult> bounds) {
    return llvm::map_to_vector(bounds, [&](mlir::OpFoldResult bound) {
      return values.lookupOrDefault(
          mlir::getValueOrCreateConstantIndexOp(emit, emit.getLoc(), bound));
    });
  };
  auto nest = cast<mlir::LoopLikeOpInterface>(loop);
  const auto variables = *nest.getLoopInductionVars();
  const auto lowers = valuesOf(*nest.getLoopLowerBounds());
  const auto uppers = valuesOf(*nest.getLoopUpperBounds());
  const auto steps = valuesOf(*nest.getLoopSteps());
  const llvm::ArrayRef<mlir::Attribute> mapping = mappingListOf(loop);
  const size_t depth = variables.size();
  llvm::SmallVector<LoopDimension> dimensions;
  for (size_t i = 0; i < depth; ++i) {
    const mlir::Value step = steps[i];
    const mlir::Value length = emit.fold<arith::SubIOp>(uppers[i], lowers[i]);
    const mlir::Value padded =
        emit.fold<arith::AddIOp>(length, emit.fold<arith::SubIOp>(step, emit.index(1)));
    dimensions.push_back(
        {.variable = variables[i],
         .lower = lowers[i],
         .step = step,
         .count = emit.fold<arith::MaxSIOp>(emit.fold<arith::DivSIOp>(padded, step), emit.index(0)),
         .rank =
             mapping.empty()
                 ? static_cast<int64_t>(depth - 1 - i)
                 : llvm::cast<mlir::DeviceMappingAttrInterface>(mapping[i]).getRelativeIndex()});
  }
  llvm::sort(dimensions, [](const auto &a, const auto &b) { return a.rank < b.rank; });
  return dimensions;
}

mlir::Value countIterations(Emitter &emit, llvm::ArrayRef<LoopDimension> dimensions) {
  mlir::Value count = emit.index(1);
  for (const LoopDimension &dimension : dimensions)
    count = emit.fold<arith::MulIOp>(count, dimension.count);
  return count;
}

void dealOut(Emitter &emit, llvm::ArrayRef<LoopDimension> dimensions, mlir::Value id,
             mlir::Value workers) {
  const mlir::Value count = countIterations(emit, dimensions);
  const bool oneEach = constantOf(count) && constantOf(count) == constantOf(workers);
  mlir::Value rest = oneEach ? id : emit.enterLoop(id, count, workers);
  for (const LoopDimension &dimension : dimensions) {
    mlir::Value position = rest;
    if (&dimension != &dimensions.back()) {
      position = emit.fold<arith::RemUIOp>(rest, dimension.count);
      rest = emit.fold<arith::DivUIOp>(rest, dimension.count);
    }
    mlir::Value variable = dimension.variable;
    variable.replaceAllUsesWith(emit.fold<arith::AddIOp>(
        emit.fold<arith::MulIOp>(position, dimension.step), dimension.lower));
  }
}

void moveBody(Emitter &emit, mlir::Operation *loop) {
  mlir::Block &body = loop->getRegion(0).front();
  emit.getInsertionBlock()->getOperations().splice(emit.getInsertionPoint(), body.getOperations(),
                                                   body.begin(), std::prev(body.end()));
  loop->erase();
}

Result<llvm::SmallVector<mlir::Operation *>> lowerToLoops(MlirSession &session,
                                                          mlir::Operation *linalg) {
  // A pass takes a whole function, so the operation visits one that holds nothing else.
  llvm::SetVector<mlir::Value> inputs(linalg->operand_begin(), linalg->operand_end());
  mlir::getUsedValuesDefinedAbove(linalg->getRegions(), inputs);
  Emitter emit(linalg);
  emit.clearInsertionPoint();
  const mlir::OwningOpRef<func::FuncOp> function =
      emit.enterFunction("alone", mlir::ValueRange(inputs.getArrayRef()).getTypes());
  mlir::Block &body = *emit.getInsertionBlock();
  mlir::IRMapping inward;
  inward.map(inputs, body.getArguments());
  emit.clone(*linalg, inward);
  TRY(session.run(function.get(), "convert-linalg-to-parallel-loops"));
  if (linalg->getNumResults() != 0 || contains(function.get(), isLinalg))
    return fail(ErrorKind::Unsupported, "cannot replay `{}`: it does not lower to loops",
                nameOf(linalg));

  mlir::IRMapping outward;
  outward.map(body.getArguments(), inputs);
  emit.setInsertionPoint(linalg);
  llvm::SmallVector<mlir::Operation *> lowered;
  for (mlir::Operation &op : body.without_terminator())
    lowered.push_back(emit.clone(op, outward));
  linalg->erase();
  return lowered;
}

void lowerCopy(memref::CopyOp copy) {
  const auto type = llvm::dyn_cast<mlir::MemRefType>(copy.getSource().getType());
  if (!type)
    return;
  Emitter emit(copy);
  const mlir::AffineMap identity = emit.getMultiDimIdentityMap(type.getRank());
  linalg::GenericOp::create(
      emit, mlir::ValueRange{copy.getSource()}, mlir::ValueRange{copy.getTarget()},
      llvm::SmallVector{identity, identity},
      llvm::SmallVector(type.getRank(), mlir::utils::IteratorType::parallel),
      [](mlir::OpBuilder &body, mlir::Location location, mlir::ValueRange elements) {
        linalg::YieldOp::create(body, location, elements.front());
      });
  copy->erase();
}

} // namespace irscope::iree
