#include "replay/compile/lowering/checks/ShapeChecks.h"

#include <llvm/ADT/TypeSwitch.h>

namespace irscope {
namespace {

using mlir::Operation;
using mlir::ShapedType;
using mlir::Value;
using Values = Requirements::Values;

constexpr std::string_view disagree = "has operands whose sizes disagree";
constexpr std::string_view negative = "has a negative size";

bool isRanked(Value value) {
  return isa<mlir::RankedTensorType, mlir::MemRefType>(value.getType());
}

/// In a Target, the sizes around an empty tile do not count.
void requireAgreement(Requirements &check, Value agree, mlir::ValueRange sizes) {
  check.require(check.isSource() ? agree : check.implies(check.allAtLeast(sizes, 1), agree),
                disagree);
}

void checkSameShape(Requirements &check, Value source, Value target) {
  if (!isRanked(source) || !isRanked(target))
    return;
  const Values sizes = check.sizesOf(source);
  requireAgreement(check, check.allEqual(sizes, check.sizesOf(target)), sizes);
}

/// A sum of loop variables, as in a convolution, has its extremes at corners of the iteration
/// space.
Value isBelowAtCorners(Requirements &check, mlir::AffineExpr index, Value size, const Values &trips,
                       Values corner, size_t loop = 0) {
  if (loop == trips.size())
    return check.isBelow(check.evaluate(index, corner, corner.size()), size);
  const Value inside = isBelowAtCorners(check, index, size, trips, corner, loop + 1);
  if (!index.isFunctionOfDim(loop))
    return inside;
  corner[loop] = check.difference(trips[loop], check.index(1));
  return check.both(inside, isBelowAtCorners(check, index, size, trips, corner, loop + 1));
}

void checkLinalg(Requirements &check, linalg::LinalgOp op) {
  // The verifier has seen to static shapes. A pass may speculate an operation on tensors.
  if (!op.hasDynamicShape() || (!check.isSource() && !op.hasPureBufferSemantics()))
    return;
  Values trips(op.getNumLoops());
  llvm::SmallVector<std::pair<mlir::AffineExpr, Value>> others;
  Value agree = check.truth();
  for (mlir::OpOperand &operand : op->getOpOperands()) {
    if (!isRanked(operand.get()))
      continue;
    for (const auto [index, size] : llvm::zip(op.getMatchingIndexingMap(&operand).getResults(),
                                              check.sizesOf(operand.get()))) {
      const auto loop = dyn_cast<mlir::AffineDimExpr>(index);
      if (!loop)
        others.emplace_back(index, size);
      else if (Value &count = trips[loop.getPosition()])
        agree = check.both(agree, check.equal(count, size));
      else
        count = size;
    }
  }
  if (llvm::is_contained(trips, Value()))
    return;
  requireAgreement(check, agree, trips);
  const Values origin(trips.size(), check.index(0));
  for (const auto &[index, size] : others) {
    const Value inside = isBelowAtCorners(check, index, size, trips, origin);
    check.require(check.implies(check.allAtLeast(trips, 1), inside),
                  "has an operand that is too small");
  }
}

template <typename Packing>
void checkPacking(Requirements &check, Packing op, Value plain, Value packed, bool mayPad) {
  const Values tiles = check.valuesOf(op.getMixedTiles());
  check.require(check.allAtLeast(tiles, 1), "has a tile size that is not positive");
  Values sizes = check.sizesOf(plain);
  for (const auto [dimension, tile] : llvm::zip(op.getInnerDimsPos(), tiles)) {
    const Value rest = check.fold<arith::RemUIOp>(sizes[dimension], tile);
    const Value isWhole = check.equal(rest, check.index(0));
    if (!mayPad)
      check.require(isWhole, "has a partial tile and no padding value");
    sizes[dimension] =
        check.sum(check.fold<arith::DivUIOp>(sizes[dimension], tile),
                  check.fold<arith::SelectOp>(isWhole, check.index(0), check.index(1)));
  }
  if (!op.getOuterDimsPerm().empty())
    sizes = llvm::map_to_vector(op.getOuterDimsPerm(), [&](int64_t from) { return sizes[from]; });
  sizes.append(tiles);
  check.require(check.allEqual(sizes, check.sizesOf(packed)), disagree);
}

void requireResultSize(Requirements &check, ShapedType type, int64_t dimension, Value size) {
  if (!type.isDynamicDim(dimension))
    check.require(check.equal(size, check.index(type.getDimSize(dimension))),
                  "does not have the shape that its type states");
}

void checkConcatenation(Requirements &check, tensor::ConcatOp concatenation) {
  const uint64_t axis = concatenation.getDim();
  Values total = check.sizesOf(concatenation.getInputs().front());
  for (const Value input : concatenation.getInputs().drop_front()) {
    Values sizes = check.sizesOf(input);
    total[axis] = sizes[axis] = check.sum(total[axis], sizes[axis]);
    check.require(check.allEqual(total, sizes), disagree);
  }
  for (const auto [dimension, size] : llvm::enumerate(total))
    requireResultSize(check, concatenation.getResultType(), static_cast<int64_t>(dimension), size);
}

void checkPadding(Requirements &check, tensor::PadOp pad) {
  for (const auto [dimension, low, size, high] :
       llvm::enumerate(check.valuesOf(pad.getMixedLowPad()), check.sizesOf(pad.getSource()),
                       check.valuesOf(pad.getMixedHighPad()))) {
    const Value start = check.sum(low, size);
    const Value total = check.sum(start, high);
    check.require(check.allAtLeast({low, high, start, total}, 0), negative);
    requireResultSize(check, pad.getResultType(), static_cast<int64_t>(dimension), total);
  }
}

void checkInSource(Operation *op, Requirements &check) {
  llvm::TypeSwitch<Operation *>(op)
      .Case<tensor::EmptyOp, tensor::SplatOp, bufferization::AllocTensorOp, memref::AllocOp,
            memref::AllocaOp, gpu::AllocOp>([&](auto fresh) {
        check.require(check.allAtLeast(fresh.getDynamicSizes(), 0), negative);
      })
      .Case([&](tensor::GenerateOp fresh) {
        check.require(check.allAtLeast(fresh.getDynamicExtents(), 0), negative);
      })
      .Case([&](memref::ViewOp view) {
        check.require(check.allAtLeast(view.getSizes(), 0), negative);
      })
      .Case<tensor::DimOp, memref::DimOp>([&](auto query) {
        if (const auto type = cast<ShapedType>(query.getSource().getType()); type.hasRank())
          check.require(check.isBelow(query.getIndex(), check.index(type.getRank())),
                        "asks for a dimension beyond the rank");
      })
      .Case([&](bufferization::MaterializeInDestinationOp copy) {
        checkSameShape(check, copy.getSource(), copy.getDest());
      })
      .Case([&](linalg::SoftmaxOp softmax) {
        checkSameShape(check, softmax.getInput(), softmax.getOutput());
      })
      .Case([&](linalg::PackOp pack) {
        checkPacking(check, pack, pack.getSource(), pack.getDest(), bool(pack.getPaddingValue()));
      })
      .Case([&](linalg::UnPackOp unpack) {
        checkPacking(check, unpack, unpack.getDest(), unpack.getSource(), true);
      })
      .Case([&](tensor::ConcatOp concatenation) { checkConcatenation(check, concatenation); })
      .Case([&](tensor::PadOp pad) { checkPadding(check, pad); })
      .Default([&](Operation *) {
        if (!op->hasTrait<mlir::OpTrait::Elementwise>())
          return;
        const auto tensors = llvm::filter_to_vector(op->getOperands(), isRanked);
        for (const Value other : llvm::ArrayRef(tensors).drop_front(tensors.empty() ? 0 : 1))
          checkSameShape(check, tensors.front(), other);
      });
}

} // namespace

void checkShapes(Operation *op, Requirements &check) {
  llvm::TypeSwitch<Operation *>(op)
      .Case([&](linalg::LinalgOp structured) { checkLinalg(check, structured); })
      .Case([&](memref::CopyOp copy) { checkSameShape(check, copy.getSource(), copy.getTarget()); })
      .Case([&](gpu::MemcpyOp copy) { checkSameShape(check, copy.getSrc(), copy.getDst()); })
      .Default([&](Operation *) {
        if (check.isSource())
          checkInSource(op, check);
      });
}

} // namespace irscope
