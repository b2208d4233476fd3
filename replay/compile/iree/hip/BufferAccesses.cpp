#include "replay/compile/iree/hip/BufferAccesses.h"

#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/StandIns.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/Utils/Utils.h>
#include <mlir/Dialect/Utils/IndexingUtils.h>

namespace irscope::iree {
namespace {

/// Where a memref's elements lie, counted from its base pointer.
struct Layout {
  Value offset;
  Values sizes;
  Values strides;

  Layout(Emitter &emit, Value memory) {
    auto metadata = memref::ExtractStridedMetadataOp::create(emit, memory);
    const auto valuesOf = [&](llvm::ArrayRef<mlir::OpFoldResult> numbers) {
      return mlir::getValueOrCreateConstantIndexOp(emit, emit.getLoc(), numbers);
    };
    offset = valuesOf(metadata.getConstifiedMixedOffset()).front();
    sizes = valuesOf(metadata.getConstifiedMixedSizes());
    strides = valuesOf(metadata.getConstifiedMixedStrides());
  }

  Value placeOf(Emitter &emit, mlir::ValueRange indexes) const {
    Value place = offset;
    for (const auto [index, stride] : llvm::zip(indexes, strides))
      place = emit.fold<arith::AddIOp>(place, emit.fold<arith::MulIOp>(index, stride));
    return place;
  }
};

/// The flat memref of the buffer that `memory` is a view of; else null.
Value bufferBehind(Value memory) {
  while (mlir::Operation *op = memory.getDefiningOp()) {
    if (op->hasAttr(bufferAttribute))
      return memory;
    if (op->getNumRegions() != 0 || buffersUsedBy(op).size() != 1 ||
        !isa<mlir::MemRefType>(op->getOperand(0).getType()))
      break;
    memory = op->getOperand(0);
  }
  return {};
}

Value sizeOf(Value buffer) {
  return buffer.getDefiningOp<memref::ViewOp>().getSizes().front();
}

/// An access of the vector dialect, as a gather from the buffer or a scatter to it.
class VectorAccess {
public:
  VectorAccess(mlir::Operation *op, Value memory, Value buffer)
      : op_(op), whole_(isa<vector::MaskOp>(op->getParentOp()) ? op->getParentOp() : op),
        emit_(whole_), layout_(emit_, memory), buffer_(buffer) {}

  /// Gives whether it knows the operation.
  bool rewrite() {
    llvm::TypeSwitch<mlir::Operation *>(op_)
        .Case([&](vector::LoadOp op) { locate(op, op.getResult()); })
        .Case([&](vector::StoreOp op) { locate(op, op.getValueToStore()); })
        .Case([&](vector::MaskedLoadOp op) {
          locate(op, op.getResult(), op.getMask(), op.getPassThru());
        })
        .Case([&](vector::MaskedStoreOp op) { locate(op, op.getValueToStore(), op.getMask()); })
        .Case([&](vector::GatherOp op) { locateEach(op, op.getResult(), op.getPassThru()); })
        .Case([&](vector::ScatterOp op) { locateEach(op, op.getValueToStore(), {}); })
        .Case([&](vector::TransferReadOp op) { locateTransfer(op, op.getPadding()); })
        .Case([&](vector::TransferWriteOp op) { locateTransfer(op, {}); });
    auto mask = dyn_cast<vector::MaskOp>(whole_);
    if (!places_ || mlir::getElementTypeOrSelf(vector_) != mlir::getElementTypeOrSelf(buffer_) ||
        (mask && (mask.hasPassthru() || !isa<mlir::VectorTransferOpInterface>(op_))))
      return false;

    const Value inRange = areBelow(emit_, places_, sizeOf(buffer_));
    const Value done = wanted_ ? emit_.fold<arith::AndIOp>(wanted_, inRange) : inRange;
    const Values origin{emit_.index(0)};
    if (op_->getNumResults() == 0) {
      vector::ScatterOp::create(emit_, mlir::Type(), buffer_, origin, places_, done,
                                flatten(vector_));
      whole_->erase();
      return true;
    }
    const mlir::VectorType type = flatType(mlir::getElementTypeOrSelf(vector_));
    Value rest = arith::ConstantOp::create(emit_, emit_.getZeroAttr(type));
    if (wanted_)
      rest = emit_.fold<arith::SelectOp>(
          wanted_, rest, flatten(emit_.fold<vector::BroadcastOp>(vector_.getType(), padding_)));
    const Value read = vector::GatherOp::create(emit_, type, buffer_, origin, places_, done, rest);
    replace(whole_, emit_.fold<vector::ShapeCastOp>(vector_.getType(), read));
    return true;
  }

private:
  llvm::ArrayRef<int64_t> shape() const {
    return cast<mlir::VectorType>(vector_.getType()).getShape();
  }
  mlir::VectorType flatType(mlir::Type element) const {
    return mlir::VectorType::get({llvm::product_of(shape())}, element);
  }

  Value flatten(Value vector) {
    const auto type = cast<mlir::VectorType>(vector.getType());
    return emit_.fold<vector::ShapeCastOp>(
        mlir::VectorType::get({type.getNumElements()}, type.getElementType()), vector);
  }

  Value splat(Value index) {
    return emit_.fold<vector::BroadcastOp>(flatType(index.getType()), index);
  }

  /// The index of each element along one dimension of the vector.
  Numbers indexesAlong(size_t dimension) const {
    const int64_t inner = llvm::product_of(shape().drop_front(dimension + 1));
    return llvm::map_to_vector(llvm::seq(llvm::product_of(shape())),
                               [&](int64_t place) { return place / inner % shape()[dimension]; });
  }

  Value stepsAlong(size_t dimension) {
    return arith::ConstantOp::create(
        emit_, mlir::DenseElementsAttr::get(flatType(emit_.getIndexType()),
                                            llvm::ArrayRef(indexesAlong(dimension))));
  }

  void require(Value condition) {
    wanted_ = wanted_ ? emit_.fold<arith::AndIOp>(wanted_, condition) : condition;
  }

  void advance(size_t dimension, size_t axis) {
    places_ = emit_.fold<arith::AddIOp>(
        places_, emit_.fold<arith::MulIOp>(stepsAlong(dimension), splat(layout_.strides[axis])));
  }

  void start(mlir::ValueRange indexes, Value vector, Value mask, Value padding) {
    vector_ = vector;
    padding_ = padding;
    places_ = splat(layout_.placeOf(emit_, indexes));
    if (mask)
      require(flatten(mask));
  }

  void locate(auto op, Value vector, Value mask = {}, Value padding = {}) {
    start(op.getIndices(), vector, mask, padding);
    const size_t rank = layout_.sizes.size();
    for (size_t back = 1; back <= std::min(rank, shape().size()); ++back)
      advance(shape().size() - back, rank - back);
  }

  void locateEach(auto op, Value vector, Value padding) {
    start(op.getOffsets(), vector, op.getMask(), padding);
    Value steps = flatten(op.getIndices());
    if (steps.getType() != places_.getType())
      steps = emit_.fold<arith::IndexCastOp>(places_.getType(), steps);
    places_ = emit_.fold<arith::AddIOp>(places_, steps);
  }

  void locateTransfer(auto op, Value padding) {
    start(op.getIndices(), op.getVector(), {}, padding);
    // A mask has its dimensions in the order of the memory's.
    std::map<size_t, size_t> dimensionOfAxis;
    for (const auto [dimension, result] : llvm::enumerate(op.getPermutationMap().getResults()))
      if (const auto axis = dyn_cast<mlir::AffineDimExpr>(result))
        dimensionOfAxis[axis.getPosition()] = dimension;
    Numbers inMask(llvm::product_of(shape()));
    for (const auto &[axis, dimension] : dimensionOfAxis) {
      advance(dimension, axis);
      if (!op.isDimInBounds(dimension))
        require(areBelow(
            emit_, emit_.fold<arith::AddIOp>(stepsAlong(dimension), splat(op.getIndices()[axis])),
            layout_.sizes[axis]));
      for (const auto [place, index] : llvm::zip(inMask, indexesAlong(dimension)))
        place = (place * shape()[dimension]) + index;
    }
    auto outer = dyn_cast<vector::MaskOp>(whole_);
    if (const Value mask = outer ? Value(outer.getMask()) : Value(op.getMask())) {
      const Value flat = flatten(mask);
      require(emit_.fold<vector::ShuffleOp>(flat, flat, inMask));
    }
  }

  mlir::Operation *op_;
  /// With the `vector.mask` around it.
  mlir::Operation *whole_;
  Emitter emit_;
  Layout layout_;
  Value buffer_;
  Value vector_;
  Value padding_;
  Value places_;
  /// The elements that the operation itself neither masks nor pads; null for all.
  Value wanted_;
};

/// Gives whether it knows the operation.
bool rewriteScalarAccess(mlir::Operation *op, Value memory, Value buffer) {
  if (mlir::getElementTypeOrSelf(memory) != mlir::getElementTypeOrSelf(buffer))
    return false;
  return llvm::TypeSwitch<mlir::Operation *, bool>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
          [&](auto access) {
            Emitter emit(op);
            const Value place = Layout(emit, memory).placeOf(emit, access.getIndices());
            const Value inRange = areBelow(emit, place, sizeOf(buffer));
            access.getMemrefMutable().assign(buffer);
            access.getIndicesMutable().assign(place);
            guard(op, inRange);
            return true;
          })
      .Default(false);
}

/// Whether `op` gives a view that bufferBehind() can follow, or asks only about the shape.
bool leavesElementsAlone(mlir::Operation *op) {
  return isa<memref::SubViewOp, memref::ExpandShapeOp, memref::CollapseShapeOp, memref::CastOp,
             memref::ReinterpretCastOp, memref::TransposeOp, memref::ExtractStridedMetadataOp,
             memref::DimOp>(op);
}

} // namespace

Lowered castToBuffer(IreeOp &op) {
  auto type = TRY(op.resultType<mlir::MemRefType>());
  auto given = cast<mlir::MemRefType>(op["source"].getType());
  const mlir::Type element = type.getElementType();
  const std::optional<int64_t> elementBytes = bytesOf(element);
  if (!elementBytes || !type.isStrided() || !given.isStrided() || given.getMemorySpace() ||
      type.getMemorySpace() || given.getShape() != type.getShape() ||
      given.getElementType() != element)
    return IreeOp::unknownForm();
  // Without the check, what it would have caught is undefined.
  op.attribute("boundsCheck");
  const bool movesBase = op.attribute("resetOffset") != nullptr;

  const Layout layout(op, op["source"]);
  Value count = op.index(type.getRank() == 0 ? 1 : 0);
  for (const auto [size, stride] : llvm::zip(layout.sizes, layout.strides))
    count = op.fold<arith::MaxUIOp>(count, op.fold<arith::MulIOp>(size, stride));
  if (op["bytes"])
    count = op.fold<arith::DivUIOp>(op.fold<arith::IndexCastUIOp>(op.getIndexType(), op["bytes"]),
                                    op.index(*elementBytes));
  const Value zero = op.index(0);
  const Value shift =
      op.fold<arith::MulIOp>(movesBase ? layout.offset : zero, op.index(*elementBytes));
  auto buffer =
      memref::ViewOp::create(op, mlir::MemRefType::get({mlir::ShapedType::kDynamic}, element),
                             baseOf(op, op["source"]), shift, count);
  buffer->setAttr(bufferAttribute, op.getUnitAttr());

  const auto statedOr = [&](llvm::ArrayRef<int64_t> stated, llvm::ArrayRef<Value> values) {
    llvm::SmallVector<mlir::OpFoldResult> numbers;
    for (const auto [number, value] : llvm::zip(stated, values))
      numbers.push_back(mlir::ShapedType::isDynamic(number) ? mlir::OpFoldResult(value)
                                                            : op.getIndexAttr(number));
    return numbers;
  };
  const auto [strides, offset] = type.getStridesAndOffset();
  return Values{memref::ReinterpretCastOp::create(
      op, type, buffer, statedOr(offset, movesBase ? zero : layout.offset).front(),
      statedOr(type.getShape(), layout.sizes), statedOr(strides, layout.strides))};
}

Result<void> guardBufferAccesses(gpu::LaunchOp launch) {
  llvm::SmallVector<std::pair<mlir::Operation *, Value>> accesses;
  const bool hidesBuffers = contains(
      launch, [](mlir::Operation *op) { return llvm::any_of(buffersUsedBy(op), isUnknown); });
  launch->walk([&](mlir::Operation *op) {
    // A `linalg` operation stays within its operands. A buffer that a loop hands on unchanged is
    // used by its own name.
    if (leavesElementsAlone(op) || isLinalg(op) ||
        (!hidesBuffers && isa<scf::ForOp, scf::YieldOp>(op)))
      return;
    for (const Value operand : op->getOperands())
      if (isa<mlir::MemRefType>(operand.getType()) && bufferBehind(operand))
        accesses.emplace_back(op, operand);
  });
  for (const auto &[op, memory] : accesses) {
    const Value buffer = bufferBehind(memory);
    if (!(isInDialect(op, "vector") ? VectorAccess(op, memory, buffer).rewrite()
                                    : rewriteScalarAccess(op, memory, buffer)))
      return fail(
          ErrorKind::Unsupported,
          "cannot replay `{}` on the result of `amdgpu.fat_raw_buffer_cast`: irscope cannot "
          "keep it within the buffer's range",
          nameOf(op));
  }
  return {};
}

void guard(mlir::Operation *access, Value inRange) {
  Emitter emit(access);
  auto choice = scf::IfOp::create(emit, access->getResultTypes(), inRange, true, true);
  access->replaceAllUsesWith(choice.getResults());
  emit.setInsertionPointToStart(choice.thenBlock());
  access->moveBefore(scf::YieldOp::create(emit, access->getResults()));
  emit.setInsertionPointToStart(choice.elseBlock());
  scf::YieldOp::create(emit,
                       llvm::map_to_vector(access->getResultTypes(), [&](mlir::Type type) -> Value {
                         if (const mlir::TypedAttr zero = emit.getZeroAttr(type))
                           return arith::ConstantOp::create(emit, zero);
                         return LLVM::ZeroOp::create(emit, type);
                       }));
}

Value areBelow(Emitter &emit, Value places, Value limit) {
  if (places.getType() != limit.getType())
    limit = emit.fold<vector::BroadcastOp>(places.getType(), limit);
  return emit.fold<arith::CmpIOp>(arith::CmpIPredicate::ult, places, limit);
}

} // namespace irscope::iree
