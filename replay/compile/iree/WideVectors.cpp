#include "replay/compile/iree/WideVectors.h"

#include "replay/compile/Spelling.h"
#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/Uniformity.h"
#include "replay/compile/iree/VectorElements.h"

#include <llvm/ADT/SetVector.h>
#include <mlir/IR/TypeUtilities.h>

#include <map>

namespace irscope::iree {
namespace {

constexpr int64_t mostUnrolledElements = 256;

bool isWide(mlir::Type type) {
  const auto vector = llvm::dyn_cast<mlir::VectorType>(type);
  return vector && vector.getNumElements() > mostUnrolledElements &&
         bytesOf(vector.getElementType());
}

llvm::ArrayRef<int64_t> shapeOf(mlir::Value value) {
  const auto type = llvm::dyn_cast<mlir::VectorType>(value.getType());
  return type ? type.getShape() : llvm::ArrayRef<int64_t>();
}

/// A flat buffer for the elements of `value`.
mlir::Value allocateFor(Emitter &emit, mlir::Value value) {
  const auto type =
      mlir::MemRefType::get(llvm::product_of(shapeOf(value)), mlir::getElementTypeOrSelf(value));
  mlir::Operation *allocation = emit.make("memref.alloc", {}, type, {emit.segments({0, 0})});
  markAsScratch(allocation);
  return allocation->getResult(0);
}

/// Runs `body` in a parallel loop over the places of the elements of `value`.
void forEachPlace(Emitter &emit, mlir::Value value, llvm::function_ref<void(mlir::Value)> body) {
  const Indexes bounds{emit.index(0), emit.index(llvm::product_of(shapeOf(value))), emit.index(1)};
  const mlir::Type index = emit.getIndexType();
  mlir::Operation *loop = emit.make("scf.parallel", bounds, {}, {emit.segments({1, 1, 1, 0})},
                                    {mlir::TypeRange(index)});
  const Emitter::InsertionGuard guard(emit);
  emit.enter(loop, "scf.reduce");
  body(loop->getRegion(0).getArgument(0));
}

void store(Emitter &emit, mlir::Value element, mlir::Value buffer, mlir::ValueRange indexes) {
  Indexes operands{element, buffer};
  llvm::append_range(operands, indexes);
  emit.make("memref.store", operands);
}

void fill(Emitter &emit, mlir::Value buffer, mlir::Value vector) {
  forEachPlace(emit, vector, [&](mlir::Value place) {
    store(emit, elementAt(emit, vector, place), buffer, place);
  });
}

/// A transfer, or a `vector.load` or `store`.
class Access {
public:
  explicit Access(mlir::Operation *op)
      : op_(op), emit_(op), writes_(op->getNumResults() == 0),
        vector_(writes_ ? op->getOperand(0) : op->getResult(0)),
        memory_(op->getOperand(writes_ ? 1 : 0)),
        type_(llvm::dyn_cast<mlir::MemRefType>(memory_.getType())) {}

  void replaceByLoop() {
    if (!type_ || type_.getElementType() != mlir::getElementTypeOrSelf(vector_))
      return;
    mlir::ValueRange rest = op_->getOperands().drop_front(writes_ ? 2 : 1);
    start_ = rest.take_front(type_.getRank());
    rest = rest.drop_front(type_.getRank());
    if (!rest.empty() && llvm::isa<mlir::VectorType>(rest.back().getType()))
      mask_ = rest.back();
    if (writes_) {
      forEachPlace(emit_, vector_, [&](mlir::Value place) {
        const Indexes at = enterElement(place);
        store(emit_, elementAt(emit_, vector_, place), memory_, at);
      });
      op_->erase();
      return;
    }
    const mlir::Value buffer = allocateFor(emit_, vector_);
    forEachPlace(emit_, vector_, [&](mlir::Value place) {
      // The padding.
      if (!rest.empty())
        store(emit_, rest.front(), buffer, place);
      Indexes operands = enterElement(place);
      operands.insert(operands.begin(), memory_);
      store(emit_, emit_.value("memref.load", operands, type_.getElementType()), buffer, place);
    });
    replace(op_, heldIn(emit_, buffer, vector_.getType()));
  }

private:
  /// Goes on where the element is neither masked nor padding, and gives its indexes in memory.
  Indexes enterElement(mlir::Value place) {
    const Indexes indexes = indexesOf(emit_, place, shapeOf(vector_));
    const auto stated = op_->getAttrOfType<mlir::AffineMapAttr>("permutation_map");
    const mlir::AffineMap map = stated ? stated.getValue()
                                       : mlir::AffineMap::getMinorIdentityMap(
                                             start_.size(), indexes.size(), op_->getContext());
    const auto inBounds = op_->getAttrOfType<mlir::ArrayAttr>("in_bounds");
    Indexes at = start_;
    // A mask has its dimensions in the order of the memory's.
    std::map<unsigned, mlir::Value> inMask;
    for (const auto [number, index] : llvm::enumerate(indexes)) {
      const auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(map.getResult(number));
      if (!dimension)
        continue;
      const unsigned axis = dimension.getPosition();
      inMask[axis] = index;
      at[axis] = emit_.arith("addi", at[axis], index);
      if (inBounds && !llvm::cast<mlir::BoolAttr>(inBounds[number]).getValue())
        emit_.enterIf(emit_.less(at[axis], emit_.value("memref.dim", {memory_, emit_.index(axis)},
                                                       emit_.getIndexType())));
    }
    if (mask_) {
      const Indexes within(llvm::make_second_range(inMask));
      emit_.enterIf(elementAt(emit_, mask_, placeOf(emit_, within, shapeOf(mask_))));
    }
    return at;
  }

  mlir::Operation *op_;
  Emitter emit_;
  bool writes_;
  mlir::Value vector_;
  mlir::Value memory_;
  mlir::MemRefType type_;
  Indexes start_;
  mlir::Value mask_;
};

/// The name in `arith` of what a reduction does.
std::string combinerOf(mlir::Operation *reduction) {
  std::string kind =
      llvm::StringRef(spelling(reduction->getAttr("kind"))).split('<').second.drop_back().str();
  if (kind.starts_with("min") || kind.starts_with("max"))
    return kind;
  return kind + (mlir::getElementTypeOrSelf(reduction->getResult(0)).isFloat() ? "f" : "i");
}

void reduceInLoops(mlir::Operation *op) {
  Emitter emit(op);
  const mlir::Value source = op->getOperand(0);
  const mlir::Value result = op->getResult(0);
  const auto axes = op->getAttrOfType<mlir::DenseI64ArrayAttr>("reduction_dims").asArrayRef();
  const llvm::ArrayRef<int64_t> shape = shapeOf(source);
  const mlir::Value buffer = allocateFor(emit, result);
  forEachPlace(emit, result, [&](mlir::Value place) {
    store(emit, elementAt(emit, op->getOperand(1), place), buffer, place);
    Indexes indexes = indexesOf(emit, place, shapeOf(result));
    for (const int64_t axis : llvm::seq<int64_t>(std::ssize(shape)))
      if (llvm::is_contained(axes, axis))
        indexes.insert(indexes.begin() + axis,
                       emit.enterLoop(emit.index(0), emit.index(shape[axis]), emit.index(1)));
    const mlir::Value term = elementAt(emit, source, placeOf(emit, indexes, shape));
    const mlir::Value before = emit.value("memref.load", {buffer, place}, term.getType());
    store(emit, emit.arith(combinerOf(op), before, term), buffer, place);
  });
  replace(op, heldIn(emit, buffer, result.getType()));
}

/// Keeps the wide vectors that an `scf.for` carries in buffers, and leaves it to carry poison.
class CarriedVectors {
public:
  explicit CarriedVectors(mlir::Operation *loop) : body_(&loop->getRegion(0).front()) {
    Emitter before(loop);
    Emitter after(loop->getNextNode());
    Emitter start(&body_->front());
    for (mlir::OpResult result : loop->getResults()) {
      const mlir::Type type = result.getType();
      if (!isWide(type))
        continue;
      const unsigned number = result.getResultNumber();
      mlir::OpOperand &first = loop->getOpOperands().take_back(loop->getNumResults())[number];
      const mlir::Value present = allocateFor(before, result);
      fill(before, present, first.get());
      first.set(before.make("ub.poison", {}, type)->getResult(0));
      body_->getArgument(number + 1).replaceAllUsesWith(heldIn(start, present, type));
      result.replaceAllUsesWith(heldIn(after, present, type));
      carried_.push_back({number, present, allocateFor(before, result)});
    }
  }

  /// Once the loop's body is rewritten.
  void handOn() const {
    mlir::Operation *yield = body_->getTerminator();
    Emitter emit(yield);
    // Each next value may depend on any element of the present ones.
    for (const auto &[number, present, next] : carried_)
      fill(emit, next, yield->getOperand(number));
    for (const auto &[number, present, next] : carried_) {
      fill(emit, present, heldIn(emit, next, yield->getOperand(number).getType()));
      yield->setOperand(number, body_->getArgument(number + 1));
    }
  }

private:
  struct Carried {
    unsigned number;
    mlir::Value present;
    mlir::Value next;
  };

  mlir::Block *body_;
  llvm::SmallVector<Carried> carried_;
};

bool isAccess(mlir::Operation *op) {
  return llvm::is_contained<std::string_view>(
      {"vector.transfer_read", "vector.transfer_write", "vector.load", "vector.store"}, nameOf(op));
}

} // namespace

bool usesWideVector(mlir::Operation *op) {
  return llvm::any_of(op->getOperandTypes(), isWide) || llvm::any_of(op->getResultTypes(), isWide);
}

bool loopOverWideVectors(mlir::Operation *launch, Dim3 block) {
  if (!contains(launch, usesWideVector))
    return false;
  const Uniformity uniformity(launch, block);
  llvm::SmallVector<mlir::Operation *> chosen;
  llvm::SetVector<mlir::Operation *> parallelLoops;
  launch->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    if (mappingOf(op) != Mapping::None || isLinalg(op) || nameOf(op) == "vector.mask" ||
        (nameOf(op) == "scf.parallel" && op->getNumResults() != 0))
      return mlir::WalkResult::skip();
    if (!usesWideVector(op) || uniformity.agreeingOn(op) != Scope::Workgroup ||
        !(isAccess(op) || nameOf(op) == "vector.multi_reduction" || nameOf(op) == "scf.for"))
      return mlir::WalkResult::advance();
    chosen.push_back(op);
    for (mlir::Operation *outer = op; outer != launch; outer = outer->getParentOp())
      if (isParallelLoop(outer))
        parallelLoops.insert(outer);
    return mlir::WalkResult::advance();
  });
  // The workgroup has one buffer for each vector, so it takes such iterations in turn.
  for (mlir::Operation *loop : parallelLoops) {
    Emitter emit(loop);
    const auto dimensions = dimensionsOf(emit, loop, loop->getOperands());
    dealOut(emit, dimensions, emit.index(0), emit.index(1));
    moveBody(emit, loop);
  }
  std::vector<CarriedVectors> loops;
  for (mlir::Operation *op : chosen) {
    if (isAccess(op))
      Access(op).replaceByLoop();
    else if (nameOf(op) == "scf.for")
      loops.emplace_back(op);
    else
      reduceInLoops(op);
  }
  for (const CarriedVectors &loop : loops)
    loop.handOn();
  loadHeldValues(launch);
  return !chosen.empty();
}

} // namespace irscope::iree
