#include "replay/compile/iree/ForallLoops.h"

#include <mlir/Dialect/SCF/IR/DeviceMappingInterface.h>
#include <mlir/IR/IRMapping.h>
#include <mlir/Transforms/RegionUtils.h>

namespace irscope::iree {
namespace {

llvm::ArrayRef<mlir::Attribute> mappingListOf(mlir::Operation *op) {
  if (nameOf(op) != "scf.forall")
    return {};
  const auto list = op->getAttrOfType<mlir::ArrayAttr>("mapping");
  return list ? list.getValue() : llvm::ArrayRef<mlir::Attribute>();
}

Mapping kindOf(mlir::Attribute attribute) {
  const llvm::StringRef name = attribute.getAbstractAttribute().getName();
  return name == "gpu.block"    ? Mapping::Workgroups
         : name == "gpu.warp"   ? Mapping::Warps
         : name == "gpu.thread" ? Mapping::Threads
         : name == "gpu.lane"   ? Mapping::Lanes
                                : Mapping::Other;
}

/// All lower bounds, then all upper bounds, then all steps.
llvm::SmallVector<mlir::Value> boundsOf(Emitter &emit, mlir::Operation *loop,
                                        mlir::ValueRange operands) {
  if (nameOf(loop) == "scf.parallel")
    return llvm::to_vector(operands);
  llvm::SmallVector<mlir::Value> bounds;
  size_t next = 0;
  for (const char *name : {"staticLowerBound", "staticUpperBound", "staticStep"}) {
    for (const int64_t bound : loop->getAttrOfType<mlir::DenseI64ArrayAttr>(name).asArrayRef())
      bounds.push_back(mlir::ShapedType::isDynamic(bound) ? operands[next++] : emit.index(bound));
  }
  return bounds;
}

} // namespace

Mapping mappingOf(mlir::Operation *op) {
  const llvm::ArrayRef<mlir::Attribute> list = mappingListOf(op);
  if (list.empty())
    return Mapping::None;
  return llvm::all_equal(llvm::map_range(list, kindOf)) ? kindOf(list.front()) : Mapping::Other;
}

bool isParallelLoop(mlir::Operation *op) {
  return (nameOf(op) == "scf.forall" || nameOf(op) == "scf.parallel") && op->getNumResults() == 0;
}

bool isLinalg(mlir::Operation *op) {
  const std::string_view name = nameOf(op);
  return name.starts_with("linalg.") && name != "linalg.yield" && name != "linalg.index";
}

llvm::SmallVector<LoopDimension> dimensionsOf(Emitter &emit, mlir::Operation *loop,
                                              mlir::ValueRange operands) {
  const llvm::SmallVector<mlir::Value> bounds = boundsOf(emit, loop, operands);
  const llvm::ArrayRef<mlir::Attribute> mapping = mappingListOf(loop);
  const size_t depth = bounds.size() / 3;
  llvm::SmallVector<LoopDimension> dimensions;
  for (size_t i = 0; i < depth; ++i) {
    const mlir::Value step = bounds[(2 * depth) + i];
    const mlir::Value length = emit.arith("subi", bounds[depth + i], bounds[i]);
    const mlir::Value padded = emit.arith("addi", length, emit.arith("subi", step, emit.index(1)));
    dimensions.push_back(
        {.variable = loop->getRegion(0).getArgument(i),
         .lower = bounds[i],
         .step = step,
         .count = emit.arith("maxsi", emit.arith("divsi", padded, step), emit.index(0)),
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
    count = emit.arith("muli", count, dimension.count);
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
      position = emit.arith("remui", rest, dimension.count);
      rest = emit.arith("divui", rest, dimension.count);
    }
    mlir::Value variable = dimension.variable;
    variable.replaceAllUsesWith(
        emit.arith("addi", emit.arith("muli", position, dimension.step), dimension.lower));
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
  const mlir::OwningOpRef<mlir::Operation *> function =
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

void lowerCopy(mlir::Operation *copy) {
  const auto type = llvm::dyn_cast<mlir::MemRefType>(copy->getOperand(0).getType());
  if (!type)
    return;
  Emitter emit(copy);
  const mlir::AffineMap identity = emit.getMultiDimIdentityMap(type.getRank());
  const llvm::SmallVector<mlir::Attribute> iterators(
      type.getRank(), emit.parseAttribute("#linalg.iterator_type<parallel>"));
  const llvm::SmallVector<mlir::Type> elements(2, type.getElementType());
  mlir::Operation *generic =
      emit.make("linalg.generic", copy->getOperands(), {},
                {emit.segments({1, 1}),
                 {"indexing_maps", emit.getAffineMapArrayAttr({identity, identity})},
                 {"iterator_types", emit.getArrayAttr(iterators)}},
                {mlir::TypeRange(elements)});
  emit.setInsertionPointToEnd(&generic->getRegion(0).front());
  emit.make("linalg.yield", generic->getRegion(0).getArgument(0));
  copy->erase();
}

} // namespace irscope::iree
