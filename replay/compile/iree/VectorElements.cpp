#include "replay/compile/iree/VectorElements.h"

#include "replay/compile/iree/StandIns.h"

#include <mlir/IR/Iterators.h>
#include <mlir/IR/Matchers.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace irscope::iree {
namespace {

constexpr std::string_view heldOp = "iree.held";

mlir::Value load(Emitter &emit, mlir::Value buffer, mlir::Value place) {
  return emit.fold<memref::LoadOp>(buffer, place);
}

mlir::VectorType flattened(mlir::VectorType type) {
  return mlir::VectorType::get(type.getNumElements(), type.getElementType());
}

class Elements {
public:
  explicit Elements(Emitter &emit) : emit_(emit) {}

  mlir::Value at(mlir::Value vector, mlir::Value place) {
    const auto type = llvm::dyn_cast<mlir::VectorType>(vector.getType());
    if (!type)
      return vector;
    if (const mlir::Value known = known_.lookup({vector, place}))
      return known;
    mlir::Operation *op = vector.getDefiningOp();
    mlir::Value element = op && op->getNumResults() == 1 ? compute(op, type, place) : nullptr;
    if (!element)
      element = extract(vector, type, place);
    known_[{vector, place}] = element;
    return element;
  }

private:
  /// Null for an operation that has no rule here.
  mlir::Value compute(mlir::Operation *op, mlir::VectorType type, mlir::Value place) {
    const mlir::Type element = type.getElementType();
    const auto indexes = [&] { return indexesOf(emit_, place, type.getShape()); };
    if (nameOf(op) == heldOp)
      return load(emit_, op->getOperand(0), place);
    if (auto reshape = dyn_cast<vector::ShapeCastOp>(op))
      return at(reshape.getSource(), place);
    if (isa<vector::StepOp>(op))
      return place;
    if (auto broadcast = dyn_cast<vector::BroadcastOp>(op))
      return rearranged(broadcast.getSource(), indexes());
    if (auto transpose = dyn_cast<vector::TransposeOp>(op))
      return rearranged(transpose.getVector(), indexes(), transpose.getPermutation());
    if (auto mask = dyn_cast<vector::CreateMaskOp>(op))
      return masked(indexes(), mask.getOperands());
    if (auto mask = dyn_cast<vector::ConstantMaskOp>(op)) {
      const Indexes within = indexes();
      return masked(within, llvm::map_to_vector(mask.getMaskDimSizes(),
                                                [&](int64_t end) { return emit_.index(end); }));
    }
    if (mlir::SplatElementsAttr splat; mlir::matchPattern(op, mlir::m_Constant(&splat)))
      return arith::ConstantOp::create(emit_, element, splat.getSplatValue<mlir::TypedAttr>());
    if (!isa<vector::FMAOp>(op) && !op->hasTrait<mlir::OpTrait::Scalarizable>())
      return {};
    const Indexes operands = llvm::map_to_vector(
        op->getOperands(), [&](mlir::Value operand) { return at(operand, place); });
    if (isa<vector::FMAOp>(op))
      return math::FmaOp::create(emit_, element, operands);
    return mlir::clone(emit_, op, element, operands)->getResult(0);
  }

  /// `order` is empty for a broadcast.
  mlir::Value rearranged(mlir::Value source, const Indexes &indexes,
                         llvm::ArrayRef<int64_t> order = {}) {
    const auto type = llvm::dyn_cast<mlir::VectorType>(source.getType());
    if (!type)
      return source;
    Indexes from(indexes.end() - type.getRank(), indexes.end());
    for (const auto [axis, index] : llvm::zip(order, indexes))
      from[axis] = index;
    return at(source, placeOf(emit_, from, type.getShape()));
  }

  mlir::Value masked(const Indexes &indexes, mlir::ValueRange ends) {
    if (ends.size() != indexes.size())
      return {};
    mlir::Value inside = emit_.integer(1, emit_.getI1Type());
    for (const auto [index, end] : llvm::zip(indexes, ends))
      inside = emit_.fold<arith::AndIOp>(inside, emit_.less(index, end));
    return inside;
  }

  mlir::Value extract(mlir::Value vector, mlir::VectorType type, mlir::Value place) {
    const mlir::Value flat = emit_.fold<vector::ShapeCastOp>(flattened(type), vector);
    return emit_.fold<vector::ExtractOp>(flat, mlir::OpFoldResult(place));
  }

  Emitter &emit_;
  llvm::DenseMap<std::pair<mlir::Value, mlir::Value>, mlir::Value> known_;
};

} // namespace

Indexes indexesOf(Emitter &emit, mlir::Value place, llvm::ArrayRef<int64_t> shape) {
  Indexes indexes(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    indexes[axis] = emit.fold<arith::RemUIOp>(place, emit.index(shape[axis]));
    place = emit.fold<arith::DivUIOp>(place, emit.index(shape[axis]));
  }
  return indexes;
}

mlir::Value placeOf(Emitter &emit, mlir::ValueRange indexes, llvm::ArrayRef<int64_t> shape) {
  mlir::Value place = emit.index(0);
  // A broadcast reads a dimension of one element at every index.
  for (const auto [index, size] : llvm::zip(indexes, shape))
    if (size > 1)
      place = emit.fold<arith::AddIOp>(emit.fold<arith::MulIOp>(place, emit.index(size)), index);
  return place;
}

mlir::Value heldIn(Emitter &emit, mlir::Value buffer, mlir::Type type) {
  if (!llvm::isa<mlir::VectorType>(type))
    return load(emit, buffer, emit.index(0));
  return makeStandIn(emit, heldOp, buffer, type)->getResult(0);
}

void loadHeldValues(mlir::Operation *root) {
  root->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([](mlir::Operation *op) {
    if (op->getNumRegions() == 0 && mlir::isOpTriviallyDead(op))
      op->erase();
  });
  for (mlir::Operation *held : findStandIns(root, heldOp)) {
    if (held->use_empty()) {
      held->erase();
      continue;
    }
    Emitter emit(held);
    const auto type = llvm::cast<mlir::VectorType>(held->getResult(0).getType());
    const Indexes elements = llvm::map_to_vector(llvm::seq(type.getNumElements()), [&](auto place) {
      return load(emit, held->getOperand(0), emit.index(place));
    });
    const mlir::Value flat = emit.fold<vector::FromElementsOp>(flattened(type), elements);
    replace(held, emit.fold<vector::ShapeCastOp>(type, flat));
  }
}

mlir::Value elementAt(Emitter &emit, mlir::Value vector, mlir::Value place) {
  return Elements(emit).at(vector, place);
}

} // namespace irscope::iree
