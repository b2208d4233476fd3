#include "replay/compile/lowering/Packs.h"

#include "replay/compile/Emitter.h"

#include <mlir/Dialect/Arith/Utils/Utils.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>

namespace irscope {
namespace {

using mlir::Value;
using Values = llvm::SmallVector<Value>;

/// Replaces `op` by one that sets each element of `destination` to what `elementAt` gives.
void fillByElement(mlir::Operation *op, Value destination,
                   llvm::function_ref<Value(Emitter &, Values)> elementAt) {
  Emitter emit(op);
  const int64_t rank = cast<mlir::ShapedType>(destination.getType()).getRank();
  auto generic = linalg::GenericOp::create(
      emit, op->getResultTypes(), mlir::ValueRange(), mlir::ValueRange(destination),
      llvm::ArrayRef{emit.getMultiDimIdentityMap(rank)},
      llvm::SmallVector(rank, mlir::utils::IteratorType::parallel));
  emit.createBlock(&generic.getRegion(), {}, mlir::getElementTypeOrSelf(destination), op->getLoc());
  Values indexes;
  for (const int64_t axis : llvm::seq(rank))
    indexes.push_back(linalg::IndexOp::create(emit, axis));
  linalg::YieldOp::create(emit, elementAt(emit, indexes));
  replace(op, generic.getResults());
}

Values tilesOf(auto op) {
  Emitter emit(op);
  return mlir::getValueOrCreateConstantIndexOp(emit, op.getLoc(), op.getMixedTiles());
}

void expand(linalg::PackOp pack) {
  const Values tiles = tilesOf(pack);
  const Value source = pack.getSource();
  fillByElement(pack, pack.getDest(), [&](Emitter &emit, Values packed) -> Value {
    const size_t rank = pack.getSourceRank();
    Values at(llvm::ArrayRef(packed).take_front(rank));
    if (!pack.getOuterDimsPerm().empty())
      mlir::applyPermutationToVector(at, mlir::invertPermutationVector(pack.getOuterDimsPerm()));
    Value isInside = emit.integer(1, emit.getI1Type());
    for (const auto [number, axis] : llvm::enumerate(pack.getInnerDimsPos())) {
      at[axis] = emit.fold<arith::AddIOp>(emit.fold<arith::MulIOp>(at[axis], tiles[number]),
                                          packed[rank + number]);
      if (pack.getPaddingValue())
        isInside = emit.fold<arith::AndIOp>(
            isInside, emit.less(at[axis], emit.fold<tensor::DimOp>(source, emit.index(axis))));
    }
    if (!pack.getPaddingValue())
      return tensor::ExtractOp::create(emit, source, at);

    const Emitter::InsertionGuard guard(emit);
    auto choice = scf::IfOp::create(emit, pack.getPaddingValue().getType(), isInside, true);
    emit.setInsertionPointToStart(choice.thenBlock());
    scf::YieldOp::create(emit, tensor::ExtractOp::create(emit, source, at).getResult());
    emit.setInsertionPointToStart(choice.elseBlock());
    scf::YieldOp::create(emit, pack.getPaddingValue());
    return choice.getResult(0);
  });
}

void expand(linalg::UnPackOp unpack) {
  const Values tiles = tilesOf(unpack);
  fillByElement(unpack, unpack.getDest(), [&](Emitter &emit, Values at) -> Value {
    Values inTile;
    for (const auto [axis, tile] : llvm::zip(unpack.getInnerDimsPos(), tiles)) {
      inTile.push_back(emit.fold<arith::RemUIOp>(at[axis], tile));
      at[axis] = emit.fold<arith::DivUIOp>(at[axis], tile);
    }
    if (!unpack.getOuterDimsPerm().empty())
      mlir::applyPermutationToVector(at, unpack.getOuterDimsPerm());
    at.append(inTile);
    return tensor::ExtractOp::create(emit, unpack.getSource(), at);
  });
}

} // namespace

void expandPacks(mlir::ModuleOp module) {
  module.walk([](mlir::Operation *op) {
    if (op->getNumResults() == 0)
      return;
    if (const auto pack = dyn_cast<linalg::PackOp>(op))
      expand(pack);
    else if (const auto unpack = dyn_cast<linalg::UnPackOp>(op))
      expand(unpack);
  });
}

} // namespace irscope
