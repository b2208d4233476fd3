#include "replay/compile/iree/WideVectors.h"

#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/Uniformity.h"
#include "replay/compile/iree/VectorElements.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/TypeSwitch.h>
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
  auto allocation = memref::AllocOp::create(emit, type);
  markAsScratch(allocation);
  return allocation;
}

/// Runs `body` in a parallel loop over the places of the elements of `value`.
void forEachPlace(Emitter &emit, mlir::Value value, llvm::function_ref<void(mlir::Value)> body) {
  const mlir::Value zero = emit.index(0);
  const mlir::Value count = emit.index(llvm::product_of(shapeOf(value)));
  auto loop = scf::ParallelOp::create(emit, zero, count, emit.index(1));
  const Emitter::InsertionGuard guard(emit);
  emit.setInsertionPointToStart(loop.getBody());
  body(loop.getInductionVars().front());
}

void store(Emitter &emit, mlir::Value element, mlir::Value buffer, mlir::ValueRange indexes) {
  memref::StoreOp::create(emit, element, buffer, indexes);
}

void fill(Emitter &emit, mlir::Value buffer, mlir::Value vector) {
  forEachPlace(emit, vector, [&](mlir::Value place) {
    store(emit, elementAt(emit, vector, place), buffer, place);
  });
}

/// A transfer, or a `vector.load` or `store`.
class Access {
public:
  explicit Access(mlir::Operation *op) : op_(op), emit_(op) {
    llvm::TypeSwitch<mlir::Operation *>(op)
        .Case([&](vector::LoadOp load) { locate(load, load.getResult()); })
        .Case([&](vector::StoreOp write) { locate(write, write.getValueToStore()); })
        .Case<vector::TransferReadOp, vector::TransferWriteOp>([&](auto transfer) {
          locate(transfer, transfer.getVector());
          mask_ = transfer.getMask();
        });
  }

  void replaceByLoop() {
    const auto type = dyn_cast<mlir::MemRefType>(memory_.getType());
    if (!type || type.getElementType() != mlir::getElementTypeOrSelf(vector_))
      return;
    if (isa<vector::StoreOp, vector::TransferWriteOp>(op_)) {
      forEachPlace(emit_, vector_, [&](mlir::Value place) {
        const Indexes at = enterElement(place);
        store(emit_, elementAt(emit_, vector_, place), memory_, at);
      });
      op_->erase();
      return;
    }
    const mlir::Value buffer = allocateFor(emit_, vector_);
    forEachPlace(emit_, vector_, [&](mlir::Value place) {
      if (auto read = dyn_cast<vector::TransferReadOp>(op_))
        store(emit_, read.getPadding(), buffer, place);
      const Indexes at = enterElement(place);
      store(emit_, emit_.fold<memref::LoadOp>(memory_, at), buffer, place);
    });
    replace(op_, heldIn(emit_, buffer, vector_.getType()));
  }

private:
  void locate(auto access, mlir::Value value) {
    vector_ = value;
    memory_ = access.getBase();
    start_ = access.getIndices();
  }

  /// Goes on where the element is neither masked nor padding, and gives its indexes in memory.
  Indexes enterElement(mlir::Value place) {
    const Indexes indexes = indexesOf(emit_, place, shapeOf(vector_));
    auto transfer = dyn_cast<mlir::VectorTransferOpInterface>(op_);
    const mlir::AffineMap map = transfer ? transfer.getPermutationMap()
                                         : mlir::AffineMap::getMinorIdentityMap(
                                               start_.size(), indexes.size(), op_->getContext());
    Indexes at = start_;
    // A mask has its dimensions in the order of the memory's.
    std::map<unsigned, mlir::Value> inMask;
    for (const auto [number, index] : llvm::enumerate(indexes)) {
      const auto dimension = llvm::dyn_cast<mlir::AffineDimExpr>(map.getResult(number));
      if (!dimension)
        continue;
      const unsigned axis = dimension.getPosition();
      inMask[axis] = index;
      at[axis] = emit_.fold<arith::AddIOp>(at[axis], index);
      if (transfer && !transfer.isDimInBounds(number))
        emit_.enterIf(emit_.less(at[axis], emit_.fold<memref::DimOp>(memory_, emit_.index(axis))));
    }
    if (mask_) {
      const Indexes within(llvm::make_second_range(inMask));
      emit_.enterIf(elementAt(emit_, mask_, placeOf(emit_, within, shapeOf(mask_))));
    }
    return at;
  }

  mlir::Operation *op_;
  Emitter emit_;
  mlir::Value vector_;
  mlir::Value memory_;
  Indexes start_;
  mlir::Value mask_;
};

void reduceInLoops(vector::MultiDimReductionOp op) {
  Emitter emit(op);
  const mlir::Value source = op.getSource();
  const mlir::Value result = op.getResult();
  const llvm::ArrayRef<int64_t> axes = op.getReductionDims();
  const llvm::ArrayRef<int64_t> shape = shapeOf(source);
  const mlir::Value buffer = allocateFor(emit, result);
  forEachPlace(emit, result, [&](mlir::Value place) {
    store(emit, elementAt(emit, op.getAcc(), place), buffer, place);
    Indexes indexes = indexesOf(emit, place, shapeOf(result));
    for (const int64_t axis : llvm::seq<int64_t>(std::ssize(shape)))
      if (llvm::is_contained(axes, axis))
        indexes.insert(indexes.begin() + axis,
                       emit.enterLoop(emit.index(0), emit.index(shape[axis]), emit.index(1)));
    const mlir::Value term = elementAt(emit, source, placeOf(emit, indexes, shape));
    const mlir::Value before = emit.fold<memref::LoadOp>(buffer, place);
    store(emit, vector::makeArithReduction(emit, emit.getLoc(), op.getKind(), before, term), buffer,
          place);
  });
  replace(op, heldIn(emit, buffer, result.getType()));
}

/// Keeps the wide vectors that an `scf.for` carries in buffers, and leaves it to carry poison.
class CarriedVectors {
public:
  explicit CarriedVectors(scf::ForOp loop) : loop_(loop) {
    Emitter before(loop);
    Emitter after(loop->getNextNode());
    Emitter start(&loop.getBody()->front());
    for (mlir::OpResult result : loop->getResults()) {
      const mlir::Type type = result.getType();
      if (!isWide(type))
        continue;
      const unsigned number = result.getResultNumber();
      mlir::OpOperand &first = *loop.getTiedLoopInit(result);
      const mlir::Value present = allocateFor(before, result);
      fill(before, present, first.get());
      first.set(ub::PoisonOp::create(before, type));
      loop.getRegionIterArg(number).replaceAllUsesWith(heldIn(start, present, type));
      result.replaceAllUsesWith(heldIn(after, present, type));
      carried_.push_back({number, present, allocateFor(before, result)});
    }
  }

  /// Once the loop's body is rewritten.
  void handOn() {
    const llvm::MutableArrayRef<mlir::OpOperand> yielded = *loop_.getYieldedValuesMutable();
    Emitter emit(loop_.getBody()->getTerminator());
    // Each next value may depend on any element of the present ones.
    for (const auto &[number, present, next] : carried_)
      fill(emit, next, yielded[number].get());
    for (const auto &[number, present, next] : carried_) {
      fill(emit, present, heldIn(emit, next, yielded[number].get().getType()));
      yielded[number].set(loop_.getRegionIterArg(number));
    }
  }

private:
  struct Carried {
    unsigned number;
    mlir::Value present;
    mlir::Value next;
  };

  scf::ForOp loop_;
  llvm::SmallVector<Carried> carried_;
};

bool isAccess(mlir::Operation *op) {
  return isa<vector::TransferReadOp, vector::TransferWriteOp, vector::LoadOp, vector::StoreOp>(op);
}

} // namespace

bool usesWideVector(mlir::Operation *op) {
  return llvm::any_of(op->getOperandTypes(), isWide) || llvm::any_of(op->getResultTypes(), isWide);
}

bool loopOverWideVectors(gpu::LaunchOp launch, Dim3 block) {
  if (!contains(launch, usesWideVector))
    return false;
  const Uniformity uniformity(launch, block);
  llvm::SmallVector<mlir::Operation *> chosen;
  llvm::SetVector<mlir::Operation *> parallelLoops;
  launch->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    if (mappingOf(op) != Mapping::None || isLinalg(op) || isa<vector::MaskOp>(op) ||
        (isa<scf::ParallelOp>(op) && op->getNumResults() != 0))
      return mlir::WalkResult::skip();
    if (!usesWideVector(op) || uniformity.agreeingOn(op) != Scope::Workgroup ||
        !(isAccess(op) || isa<vector::MultiDimReductionOp, scf::ForOp>(op)))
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
    const auto dimensions = dimensionsOf(emit, loop);
    dealOut(emit, dimensions, emit.index(0), emit.index(1));
    moveBody(emit, loop);
  }
  std::vector<CarriedVectors> loops;
  for (mlir::Operation *op : chosen) {
    if (isAccess(op))
      Access(op).replaceByLoop();
    else if (const auto loop = dyn_cast<scf::ForOp>(op))
      loops.emplace_back(loop);
    else
      reduceInLoops(cast<vector::MultiDimReductionOp>(op));
  }
  for (CarriedVectors &loop : loops)
    loop.handOn();
  loadHeldValues(launch);
  return !chosen.empty();
}

} // namespace irscope::iree
