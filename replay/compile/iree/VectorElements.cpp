#include "replay/compile/iree/VectorElements.h"

#include <mlir/IR/Iterators.h>
#include <mlir/IR/Matchers.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace irscope::iree {
namespace {

constexpr std::string_view heldOp = "iree.held";

mlir::Value load(Emitter &emit, mlir::Value buffer, mlir::Value place) {
  return emit.value("memref.load", {buffer, place},
                    llvm::cast<mlir::MemRefType>(buffer.getType()).getElementType());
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
    const std::string_view name = nameOf(op);
    const mlir::Type element = type.getElementType();
    if (name == heldOp)
      return load(emit_, op->getOperand(0), place);
    if (name == "vector.shape_cast")
      return at(op->getOperand(0), place);
    if (name == "vector.step")
      return place;
    if (name == "vector.broadcast" || name == "vector.transpose")
      return rearranged(op, indexesOf(emit_, place, type.getShape()));
    if (name == "vector.create_mask" || name == "vector.constant_mask")
      return masked(op, indexesOf(emit_, place, type.getShape()));
    if (mlir::SplatElementsAttr splat; mlir::matchPattern(op, mlir::m_Constant(&splat)))
      return emit_.value("arith.constant", {}, element,
                         {{"value", splat.getSplatValue<mlir::Attribute>()}});
    const bool fuses = name == "vector.fma";
    if (!fuses && !op->hasTrait<mlir::OpTrait::Scalarizable>())
      return {};
    const Indexes operands = llvm::map_to_vector(
        op->getOperands(), [&](mlir::Value operand) { return at(operand, place); });
    return emit_
        .make(fuses ? "math.fma" : name, operands, element, op->getAttrDictionary().getValue())
        ->getResult(0);
  }

  mlir::Value rearranged(mlir::Operation *op, const Indexes &indexes) {
    const mlir::Value source = op->getOperand(0);
    const auto type = llvm::dyn_cast<mlir::VectorType>(source.getType());
    if (!type)
      return source;
    Indexes from(indexes.end() - type.getRank(), indexes.end());
    if (const auto order = op->getAttrOfType<mlir::DenseI64ArrayAttr>("permutation"))
      for (const auto [axis, index] : llvm::zip(order.asArrayRef(), indexes))
        from[axis] = index;
    return at(source, placeOf(emit_, from, type.getShape()));
  }

  mlir::Value masked(mlir::Operation *op, const Indexes &indexes) {
    Indexes ends = op->getOperands();
    if (const auto sizes = op->getAttrOfType<mlir::DenseI64ArrayAttr>("mask_dim_sizes"))
      ends = llvm::map_to_vector(sizes.asArrayRef(), [&](auto end) { return emit_.index(end); });
    if (ends.size() != indexes.size())
      return {};
    mlir::Value inside = emit_.integer(1, emit_.getI1Type());
    for (const auto [index, end] : llvm::zip(indexes, ends))
      inside = emit_.arith("andi", inside, emit_.less(index, end));
    return inside;
  }

  mlir::Value extract(mlir::Value vector, mlir::VectorType type, mlir::Value place) {
    const mlir::Value flat = emit_.value("vector.shape_cast", vector, flattened(type));
    return emit_.value(
        "vector.extract", {flat, place}, type.getElementType(),
        {{"static_position", emit_.getDenseI64ArrayAttr(mlir::ShapedType::kDynamic)}});
  }

  Emitter &emit_;
  llvm::DenseMap<std::pair<mlir::Value, mlir::Value>, mlir::Value> known_;
};

} // namespace

Indexes indexesOf(Emitter &emit, mlir::Value place, llvm::ArrayRef<int64_t> shape) {
  Indexes indexes(shape.size());
  for (size_t axis = shape.size(); axis-- > 0;) {
    indexes[axis] = emit.arith("remui", place, emit.index(shape[axis]));
    place = emit.arith("divui", place, emit.index(shape[axis]));
  }
  return indexes;
}

mlir::Value placeOf(Emitter &emit, mlir::ValueRange indexes, llvm::ArrayRef<int64_t> shape) {
  mlir::Value place = emit.index(0);
  // A broadcast reads a dimension of one element at every index.
  for (const auto [index, size] : llvm::zip(indexes, shape))
    if (size > 1)
      place = emit.arith("addi", emit.arith("muli", place, emit.index(size)), index);
  return place;
}

mlir::Value heldIn(Emitter &emit, mlir::Value buffer, mlir::Type type) {
  if (!llvm::isa<mlir::VectorType>(type))
    return load(emit, buffer, emit.index(0));
  return emit.make(heldOp, buffer, type)->getResult(0);
}

void loadHeldValues(mlir::Operation *root) {
  root->walk<mlir::WalkOrder::PostOrder, mlir::ReverseIterator>([](mlir::Operation *op) {
    if (op->getNumRegions() == 0 && mlir::isOpTriviallyDead(op))
      op->erase();
  });
  for (mlir::Operation *held : findAll(root, heldOp)) {
    if (held->use_empty()) {
      held->erase();
      continue;
    }
    Emitter emit(held);
    const auto type = llvm::cast<mlir::VectorType>(held->getResult(0).getType());
    const Indexes elements = llvm::map_to_vector(llvm::seq(type.getNumElements()), [&](auto place) {
      return load(emit, held->getOperand(0), emit.index(place));
    });
    const mlir::Value flat = emit.value("vector.from_elements", elements, flattened(type));
    replace(held, emit.value("vector.shape_cast", flat, type));
  }
}

mlir::Value elementAt(Emitter &emit, mlir::Value vector, mlir::Value place) {
  return Elements(emit).at(vector, place);
}

} // namespace irscope::iree
