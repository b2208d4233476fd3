#include "replay/compile/lowering/Contractions.h"

#include "replay/compile/Emitter.h"

#include <mlir/IR/TypeUtilities.h>

namespace irscope {
namespace {

using mlir::Value;
using vector::ContractionOp;
using Values = llvm::SmallVector<Value>;

/// MLIR unrolls a contraction, and ptxas takes 15 s over one of 16 by 16 by 16.
constexpr int64_t maxUnrolledProducts = 512;

/// The left or the right operand.
struct Factor {
  mlir::OpOperand *operand;
  mlir::VectorType type;
  mlir::AffineMap map;
};

std::array<Factor, 2> factorsOf(ContractionOp contraction) {
  const auto maps = contraction.getIndexingMapsArray();
  return {{{&contraction.getLhsMutable(), contraction.getLhsType(), maps[0]},
           {&contraction.getRhsMutable(), contraction.getRhsType(), maps[1]}}};
}

/// The sizes of the dimensions. Empty for a contraction that is small, is masked, or whose operands
/// have no plain form in memory.
llvm::SmallVector<int64_t> sizesIfLarge(ContractionOp contraction) {
  llvm::SmallVector<int64_t> sizes(contraction.getIteratorTypes().size(), 1);
  for (const auto &[operand, type, map] : factorsOf(contraction)) {
    if (type.isScalable() || type.getElementType().isIndex() || type.getElementTypeBitWidth() < 8)
      return {};
    for (const auto [place, size] : llvm::enumerate(type.getShape()))
      sizes[map.getDimPosition(place)] = size;
  }
  if (llvm::product_of(sizes) <= maxUnrolledProducts ||
      isa<vector::MaskOp>(contraction->getParentOp()))
    return {};
  return sizes;
}

/// Loops over the first reduced dimension that is longer than 1, where the contraction needs that.
bool loopOverTerms(ContractionOp contraction) {
  const llvm::SmallVector<int64_t> sizes = sizesIfLarge(contraction);
  const mlir::AffineMap resultMap = contraction.getIndexingMapsArray().back();
  unsigned axis = 0;
  while (axis < sizes.size() && (sizes[axis] == 1 || resultMap.isFunctionOfDim(axis)))
    ++axis;
  if (axis == sizes.size())
    return false;

  Emitter emit(contraction);
  const Value zero = emit.index(0);
  const Value one = emit.index(1);
  const Value terms = emit.index(sizes[axis]);
  Values spilled;
  for (const auto &[operand, type, map] : factorsOf(contraction)) {
    spilled.push_back(memref::AllocaOp::create(
        emit, mlir::MemRefType::get(type.getShape(), type.getElementType())));
    vector::StoreOp::create(emit, operand->get(), spilled.back(), Values(type.getRank(), zero));
  }
  const auto addTerm = [&](Value term, Value sum) -> Value {
    Values slices;
    for (const auto [factor, memory] : llvm::zip(factorsOf(contraction), spilled)) {
      llvm::SmallVector<int64_t> shape(factor.type.getShape());
      Values indices(shape.size(), zero);
      if (const auto place = factor.map.getResultPosition(emit.getAffineDimExpr(axis))) {
        shape[*place] = 1;
        indices[*place] = term;
      }
      slices.push_back(vector::LoadOp::create(
          emit, mlir::VectorType::get(shape, factor.type.getElementType()), memory, indices));
    }
    auto step = cast<ContractionOp>(emit.clone(*contraction));
    step.getLhsMutable().assign(slices.front());
    step.getRhsMutable().assign(slices.back());
    step.getAccMutable().assign(sum);
    return step;
  };
  replace(contraction, emit.accumulate(zero, terms, one, contraction.getAcc(), addTerm));
  return true;
}

/// MLIR lowers only a contraction whose operands have the elements of its result.
void widenOperands(ContractionOp contraction) {
  const mlir::Type element = mlir::getElementTypeOrSelf(contraction.getType());
  Emitter emit(contraction);
  if (isa<vector::MaskOp>(contraction->getParentOp()))
    emit.setInsertionPoint(contraction->getParentOp());
  for (const auto &[operand, type, map] : factorsOf(contraction)) {
    const mlir::Type wide = type.cloneWith(std::nullopt, element);
    if (type != wide && element.isFloat())
      operand->set(arith::ExtFOp::create(emit, wide, operand->get()));
    else if (type != wide)
      operand->set(arith::ExtSIOp::create(emit, wide, operand->get()));
  }
}

/// Whether `linalg.contract` can say the same: a sum, each dimension of which has two operands.
bool isPlainProduct(ContractionOp contraction) {
  if (!isa<mlir::VectorType>(contraction.getAccType()) ||
      contraction.getKind() != vector::CombiningKind::ADD)
    return false;
  const auto maps = contraction.getIndexingMapsArray();
  return llvm::all_of(llvm::seq(maps.front().getNumDims()), [&](unsigned axis) {
    return llvm::count_if(maps, [&](mlir::AffineMap map) { return map.isFunctionOfDim(axis); }) >=
           2;
  });
}

/// Gives part `warp` of a new buffer for `warps` values of this type.
Value allocatePart(Emitter &emit, mlir::VectorType type, Value warp, int64_t warps,
                   std::string_view mark) {
  llvm::SmallVector<int64_t> shape{warps};
  llvm::append_range(shape, type.getShape());
  auto whole = memref::AllocOp::create(emit, mlir::MemRefType::get(shape, type.getElementType()));
  whole->setDiscardableAttr(mark, emit.getUnitAttr());
  return viewPart(emit, emit.getLoc(), whole, warp);
}

} // namespace

void prepareContractions(mlir::ModuleOp module) {
  // One with several reduced dimensions may still be large after a turn.
  for (bool rolled = true; std::exchange(rolled, false);)
    for (const ContractionOp contraction : findAll<ContractionOp>(module))
      rolled |= loopOverTerms(contraction);
  for (const ContractionOp contraction : findAll<ContractionOp>(module))
    widenOperands(contraction);
}

void contractInMemory(ContractionOp contraction, int64_t warps, std::string_view mark) {
  if (sizesIfLarge(contraction).empty() || !isPlainProduct(contraction))
    return;
  Emitter emit(contraction);
  const Value zero = emit.index(0);
  const Value warp =
      warps == 1 ? emit.index(0) : gpu::SubgroupIdOp::create(emit, nullptr).getResult();
  const auto spill = [&](Value value) {
    const auto type = cast<mlir::VectorType>(value.getType());
    const Value part = allocatePart(emit, type, warp, warps, mark);
    vector::TransferWriteOp::create(emit, value, part, Values(type.getRank(), zero));
    return part;
  };
  const Values factors{spill(contraction.getLhs()), spill(contraction.getRhs())};
  const Value sum = spill(contraction.getAcc());
  linalg::ContractOp::create(emit, mlir::ValueRange(factors), mlir::ValueRange(sum),
                             contraction.getIndexingMaps());
  const auto type = cast<mlir::VectorType>(contraction.getType());
  replace(contraction,
          vector::LoadOp::create(emit, type, sum, Values(type.getRank(), zero)).getResult());
}

} // namespace irscope
