#include "replay/compile/iree/hip/BufferAccesses.h"

#include "replay/compile/ProbeOp.h"
#include "replay/compile/iree/ForallLoops.h"
#include "replay/compile/iree/Memory.h"
#include "replay/compile/iree/StandIns.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Arith/Utils/Utils.h>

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

/// Makes a scalar access, whatever memory it names, one to `buffer[place]`.
void redirect(auto access, Value buffer, Value place) {
  Emitter emit(access);
  const Value inRange = areBelow(emit, place, sizeOf(buffer));
  access.getMemrefMutable().assign(buffer);
  access.getIndicesMutable().assign(place);
  guard(access, inRange);
}

/// Likewise for a gather or a scatter, whose mask leaves out what is not in range.
void redirectEach(auto access, Value buffer) {
  Emitter emit(access);
  const Value start = Layout(emit, access.getBase()).placeOf(emit, access.getOffsets());
  const mlir::Type type = access.getIndexVectorType().clone(emit.getIndexType());
  Value steps = access.getIndices();
  if (steps.getType() != type)
    steps = emit.fold<arith::IndexCastOp>(type, steps);
  const Value places = emit.fold<arith::AddIOp>(emit.fold<vector::BroadcastOp>(type, start), steps);
  const Value mask = access.getMask();
  if constexpr (std::is_same_v<decltype(access), vector::GatherOp>) {
    const Value zeros = arith::ConstantOp::create(emit, emit.getZeroAttr(access.getType()));
    access.getPassThruMutable().assign(
        emit.fold<arith::SelectOp>(mask, zeros, access.getPassThru()));
  }
  access.getMaskMutable().assign(
      emit.fold<arith::AndIOp>(mask, areBelow(emit, places, sizeOf(buffer))));
  access.getBaseMutable().assign(buffer);
  access.getOffsetsMutable().assign(emit.index(0));
  access.getIndicesMutable().assign(places);
}

/// A vector's access to a box of elements. Where all of the box is in range, it runs as it is.
/// Elsewhere it goes to a private copy of the box, and a loop moves the elements that are in range.
/// A mask would do too, but LLVM's code for one grows with the square of its length.
class BoxAccess {
public:
  /// The indexes follow `memory` among the operands.
  BoxAccess(mlir::OpOperand &memory, mlir::VectorType vector, Value buffer)
      : op_(memory.getOwner()),
        whole_(isa<vector::MaskOp>(op_->getParentOp()) ? op_->getParentOp() : op_),
        number_(memory.getOperandNumber()), emit_(whole_), layout_(emit_, memory.get()),
        indexes_(op_->getOperands().slice(number_ + 1, layout_.sizes.size())), vector_(vector),
        buffer_(buffer), box_(indexes_.size(), 1) {
    auto transfer = dyn_cast<mlir::VectorTransferOpInterface>(op_);
    const mlir::AffineMap map =
        transfer
            ? transfer.getPermutationMap()
            : mlir::AffineMap::getMinorIdentityMap(
                  box_.size(), std::min<size_t>(vector.getRank(), box_.size()), op_->getContext());
    for (const auto [dimension, result] : llvm::enumerate(map.getResults())) {
      const auto axis = dyn_cast<mlir::AffineDimExpr>(result);
      if (axis)
        box_[axis.getPosition()] = vector.getShape().take_back(map.getNumResults())[dimension];
      if (axis && transfer && !transfer.isDimInBounds(dimension))
        paddedAxes_.push_back(axis.getPosition());
    }
  }

  void keepInRange() {
    const Value first = layout_.placeOf(emit_, indexes_);
    const Value last =
        placeOf(llvm::map_to_vector(box_, [&](int64_t size) { return emit_.index(size - 1); }));
    const Value fits = emit_.fold<arith::AndIOp>(areBelow(emit_, first, sizeOf(buffer_)),
                                                 areBelow(emit_, last, sizeOf(buffer_)));
    auto choice = scf::IfOp::create(emit_, whole_->getResultTypes(), fits, true, true);
    whole_->replaceAllUsesWith(choice.getResults());
    emit_.setInsertionPointToStart(choice.thenBlock());
    whole_->moveBefore(scf::YieldOp::create(emit_, whole_->getResults()));
    emit_.setInsertionPointToStart(choice.elseBlock());
    auto end = scf::YieldOp::create(emit_);
    emit_.setInsertionPoint(end);
    if (op_->getNumResults() == 0)
      writeThroughCopy();
    else
      end->setOperands(readThroughCopy());
  }

private:
  Value placeOf(mlir::ValueRange inBox) {
    Values indexes;
    for (const auto [start, step] : llvm::zip(indexes_, inBox))
      indexes.push_back(emit_.fold<arith::AddIOp>(start, step));
    return layout_.placeOf(emit_, indexes);
  }

  Value allocate(mlir::Type element) {
    Emitter start(&op_->getParentOfType<gpu::LaunchOp>().getBody().front().front());
    return memref::AllocaOp::create(start, mlir::MemRefType::get(box_, element));
  }

  void forEachElement(llvm::function_ref<void(const Values &)> body) {
    const Emitter::InsertionGuard outside(emit_);
    body(llvm::map_to_vector(box_, [&](int64_t size) {
      return size == 1 ? emit_.index(0)
                       : emit_.enterLoop(emit_.index(0), emit_.index(size), emit_.index(1));
    }));
  }

  /// Does to `copy` what the access does to the box, with `stored`, if given, for its vector.
  mlir::Operation *repeatOn(Value copy, Value stored = {}) {
    if (!paddedAxes_.empty()) {
      using Mixed = llvm::SmallVector<mlir::OpFoldResult>;
      Mixed sizes = mlir::getAsIndexOpFoldResult(emit_.getContext(), box_);
      for (const size_t axis : paddedAxes_) {
        const Value left = emit_.fold<arith::SubIOp>(layout_.sizes[axis], indexes_[axis]);
        sizes[axis] = emit_.fold<arith::MinSIOp>(emit_.fold<arith::MaxSIOp>(left, emit_.index(0)),
                                                 emit_.index(box_[axis]));
      }
      copy = memref::SubViewOp::create(emit_, copy, Mixed(box_.size(), emit_.getIndexAttr(0)),
                                       sizes, Mixed(box_.size(), emit_.getIndexAttr(1)));
    }
    Values place(box_.size() + 1, emit_.index(0));
    place.front() = copy;
    mlir::IRMapping clones;
    mlir::Operation *whole = emit_.clone(*whole_, clones);
    mlir::Operation *access = clones.lookup(op_);
    access->setOperands(number_, place.size(), place);
    access->removeAttr("alignment");
    if (stored)
      access->setOperand(isa<vector::MaskedStoreOp>(access) ? access->getNumOperands() - 1 : 0,
                         stored);
    return whole;
  }

  Value readThroughCopy() {
    const Value copy = allocate(vector_.getElementType());
    forEachElement([&](const Values &at) {
      const Value place = placeOf(at);
      auto load = memref::LoadOp::create(emit_, buffer_, place);
      memref::StoreOp::create(emit_, load, copy, at);
      redirect(load, buffer_, place);
    });
    return repeatOn(copy)->getResult(0);
  }

  /// A second copy shows which elements the access writes.
  void writeThroughCopy() {
    const mlir::Type flag = emit_.getI8Type();
    const Value copy = allocate(vector_.getElementType());
    const Value written = allocate(flag);
    const Value yes = emit_.integer(1, flag);
    forEachElement([&](const Values &at) {
      memref::StoreOp::create(emit_, emit_.integer(0, flag), written, at);
    });
    repeatOn(copy);
    repeatOn(written, emit_.fold<vector::BroadcastOp>(vector_.clone(flag), yes));
    forEachElement([&](const Values &at) {
      emit_.enterIf(emit_.equal(memref::LoadOp::create(emit_, written, at), yes));
      const Value place = placeOf(at);
      redirect(
          memref::StoreOp::create(emit_, memref::LoadOp::create(emit_, copy, at), buffer_, place),
          buffer_, place);
    });
  }

  mlir::Operation *op_;
  /// With the `vector.mask` around it.
  mlir::Operation *whole_;
  unsigned number_;
  Emitter emit_;
  Layout layout_;
  Values indexes_;
  mlir::VectorType vector_;
  Value buffer_;
  Numbers box_;
  /// Those along which a transfer may pass the end of its memref.
  llvm::SmallVector<size_t> paddedAxes_;
};

/// Gives whether it knows the operation.
bool keepInRange(mlir::Operation *op, Value memory) {
  // A probe cannot fault.
  if (isProbe(op))
    return true;
  const Value buffer = bufferBehind(memory);
  const mlir::Type element = mlir::getElementTypeOrSelf(buffer);
  if (mlir::getElementTypeOrSelf(memory) != element)
    return false;
  return llvm::TypeSwitch<mlir::Operation *, bool>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
          [&](auto access) {
            Emitter emit(op);
            redirect(access, buffer, Layout(emit, memory).placeOf(emit, access.getIndices()));
            return true;
          })
      .Case<vector::GatherOp, vector::ScatterOp>([&](auto access) {
        if (isa<vector::MaskOp>(op->getParentOp()))
          return false;
        redirectEach(access, buffer);
        return true;
      })
      .Case<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp, vector::MaskedStoreOp,
            vector::TransferReadOp, vector::TransferWriteOp>([&](auto access) {
        if (isa<mlir::VectorType>(element))
          return false;
        BoxAccess(access.getBaseMutable(), access.getVectorType(), buffer).keepInRange();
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
    if (!keepInRange(op, memory))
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
