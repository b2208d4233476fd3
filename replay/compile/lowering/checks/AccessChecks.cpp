#include "replay/compile/lowering/checks/AccessChecks.h"

#include <llvm/ADT/TypeSwitch.h>

#include <map>

namespace irscope {
namespace {

using mlir::Operation;
using mlir::Value;
using mlir::ValueRange;
using Values = Requirements::Values;
using Predicate = arith::CmpIPredicate;

constexpr std::string_view outOfBounds = "is out of bounds";

/// An empty array stands for dynamic shared memory, whose size only the launch knows.
bool hasKnownBounds(Value shaped) {
  const auto type = dyn_cast<mlir::MemRefType>(shaped.getType());
  return !type || !isWorkgroupMemory(type) || !llvm::is_contained(type.getShape(), 0);
}

void checkElement(Requirements &check, Value shaped, ValueRange indices) {
  if (!hasKnownBounds(shaped))
    return;
  Value inside = check.truth();
  for (const auto [index, size] : llvm::zip(indices, check.sizesOf(shaped)))
    inside = check.both(inside, check.isBelow(index, size));
  check.require(inside, outOfBounds);
}

template <typename Access> Values indicesOf(Requirements &check, Access access) {
  const mlir::AffineMap map = access.getAffineMap();
  return llvm::map_to_vector(map.getResults(), [&](mlir::AffineExpr index) {
    return check.evaluate(index, access.getMapOperands(), map.getNumDims());
  });
}

/// Along one dimension, the first element that an access takes and the one past its last, counted
/// from its index.
struct Span {
  Value begin;
  Value end;
};

Span spanOfLanes(Requirements &check, Value mask) {
  const auto type = cast<mlir::VectorType>(mask.getType()).clone(check.getI64Type());
  const int64_t count = type.getNumElements();
  const auto reduce = [&](vector::CombiningKind kind, int64_t firstNumber, int64_t ifInactive) {
    const auto constant = [&](llvm::ArrayRef<int64_t> numbers) -> Value {
      return arith::ConstantOp::create(check, mlir::DenseElementsAttr::get(type, numbers));
    };
    const Value numbers = arith::SelectOp::create(
        check, mask, constant(llvm::to_vector(llvm::seq(firstNumber, firstNumber + count))),
        constant(ifInactive));
    return check.fold<arith::IndexCastOp>(
        check.getIndexType(), vector::ReductionOp::create(check, kind, numbers).getResult());
  };
  return {reduce(vector::CombiningKind::MINSI, 0, count),
          reduce(vector::CombiningKind::MAXSI, 1, 0)};
}

/// One for each dimension of `shape`, under a mask that may be null.
llvm::SmallVector<Span> spansOf(Requirements &check, llvm::ArrayRef<int64_t> shape, Value mask) {
  auto box = mask ? mask.getDefiningOp<vector::CreateMaskOp>() : nullptr;
  auto fixed = mask ? mask.getDefiningOp<vector::ConstantMaskOp>() : nullptr;
  llvm::SmallVector<Span> spans;
  for (const auto [axis, size] : llvm::enumerate(shape)) {
    if (!mask || box || fixed) {
      Value end = check.index(fixed ? fixed.getMaskDimSizes()[axis] : size);
      if (box)
        end = check.fold<arith::MinSIOp>(box.getOperand(axis), end);
      spans.push_back({check.index(0), end});
      continue;
    }
    llvm::SmallVector<bool> others(shape.size(), true);
    others[axis] = false;
    Value lanes = mask;
    if (shape.size() > 1) {
      const Value none = arith::ConstantOp::create(
          check, check.getZeroAttr(mlir::VectorType::get(size, check.getI1Type())));
      lanes =
          vector::MultiDimReductionOp::create(check, mask, none, others, vector::CombiningKind::OR);
    }
    spans.push_back(spanOfLanes(check, lanes));
  }
  return spans;
}

/// `spans` are those of the dimensions in `along`. The access may run past the end of the
/// dimensions in `padded`.
void checkSpans(Requirements &check, Value shaped, ValueRange indices, llvm::ArrayRef<Span> spans,
                llvm::ArrayRef<unsigned> along, llvm::ArrayRef<unsigned> padded = {}) {
  if (!hasKnownBounds(shaped))
    return;
  Value accesses = check.truth();
  Value inside = check.truth();
  for (const auto [dimension, index, size] : llvm::enumerate(indices, check.sizesOf(shaped))) {
    const auto *axis = llvm::find(along, dimension);
    if (axis == along.end()) {
      inside = check.both(inside, check.isBelow(index, size));
      continue;
    }
    const auto [begin, end] = spans[axis - along.begin()];
    const Value first = check.sum(index, begin);
    accesses = check.both(accesses, check.less(begin, end));
    inside = check.both(inside, check.allAtLeast(first, 0));
    if (llvm::is_contained(padded, dimension))
      accesses = check.both(accesses, check.less(first, size));
    else
      inside =
          check.both(inside, check.compare(Predicate::sle, index, check.difference(size, end)));
  }
  check.require(check.implies(accesses, inside), outOfBounds);
}

/// The dimensions of a vector that are not those of the memory's own elements.
llvm::ArrayRef<int64_t> outerShapeOf(mlir::VectorType vector, Value shaped) {
  const auto inner =
      dyn_cast<mlir::VectorType>(cast<mlir::ShapedType>(shaped.getType()).getElementType());
  return vector.getShape().drop_back(inner ? inner.getRank() : 0);
}

void checkVector(Requirements &check, Value memory, ValueRange indices, mlir::VectorType type,
                 Value mask = {}) {
  const llvm::ArrayRef<int64_t> shape = outerShapeOf(type, memory).take_back(indices.size());
  if (shape.size() != static_cast<size_t>(type.getRank()) && mask)
    return;
  const auto along =
      llvm::to_vector(llvm::seq<unsigned>(indices.size() - shape.size(), indices.size()));
  checkSpans(check, memory, indices, spansOf(check, shape, mask), along);
}

Value maskOf(mlir::VectorTransferOpInterface transfer) {
  auto around = dyn_cast<vector::MaskOp>(transfer->getParentOp());
  return around ? around.getMask() : transfer.getMask();
}

void checkTransfer(Requirements &check, mlir::VectorTransferOpInterface transfer) {
  // A mask has the dimensions of the memory in their order, and none that is broadcast.
  std::map<unsigned, int64_t> sizes;
  llvm::SmallVector<unsigned> padded;
  for (const auto [axis, result] : llvm::enumerate(transfer.getPermutationMap().getResults())) {
    if (const auto dimension = dyn_cast<mlir::AffineDimExpr>(result)) {
      sizes[dimension.getPosition()] = transfer.getVectorType().getDimSize(axis);
      if (!transfer.isDimInBounds(axis))
        padded.push_back(dimension.getPosition());
    }
  }
  const Value mask = maskOf(transfer);
  const auto shape = llvm::to_vector(llvm::make_second_range(sizes));
  if (mask && cast<mlir::VectorType>(mask.getType()).getShape() != llvm::ArrayRef(shape))
    return;
  checkSpans(check, transfer.getBase(), transfer.getIndices(), spansOf(check, shape, mask),
             llvm::to_vector(llvm::make_first_range(sizes)), padded);
}

void checkInSource(Operation *op, Requirements &check) {
  llvm::TypeSwitch<Operation *>(op)
      .Case(
          [&](tensor::ExtractOp read) { checkElement(check, read.getTensor(), read.getIndices()); })
      .Case(
          [&](tensor::InsertOp write) { checkElement(check, write.getDest(), write.getIndices()); })
      .Case<vector::LoadOp, vector::StoreOp>([&](auto access) {
        checkVector(check, access.getBase(), access.getIndices(), access.getVectorType());
      })
      .Case<vector::MaskedLoadOp, vector::MaskedStoreOp>([&](auto access) {
        checkVector(check, access.getBase(), access.getIndices(), access.getVectorType(),
                    access.getMask());
      })
      .Case<affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>([&](auto access) {
        checkVector(check, access.getMemRef(), indicesOf(check, access), access.getVectorType());
      })
      .Case([&](mlir::VectorTransferOpInterface transfer) { checkTransfer(check, transfer); });
}

} // namespace

void checkAccess(Operation *op, Requirements &check) {
  llvm::TypeSwitch<Operation *>(op)
      .Case<memref::LoadOp, memref::StoreOp, memref::AtomicRMWOp, memref::GenericAtomicRMWOp>(
          [&](auto access) { checkElement(check, access.getMemref(), access.getIndices()); })
      .Case<affine::AffineLoadOp, affine::AffineStoreOp>(
          [&](auto access) { checkElement(check, access.getMemRef(), indicesOf(check, access)); })
      .Default([&](Operation *) {
        if (check.isSource())
          checkInSource(op, check);
      });
}

} // namespace irscope
