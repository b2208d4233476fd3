#include "replay/compile/lowering/checks/IndexChecks.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/IR/IntegerSet.h>

namespace irscope {
namespace {

using mlir::Operation;
using mlir::Value;
using mlir::ValueRange;
using Values = Requirements::Values;
using Predicate = arith::CmpIPredicate;

/// Passes rearrange affine expressions as if nothing could overflow.
constexpr int affineOperandBits = 62;

void checkLoop(Requirements &check, Value lower, Value upper, Value step, bool isUnsigned = false) {
  if (constantOf(step) == 1)
    return;
  const mlir::Type type = step.getType();
  const Value runs = check.compare(isUnsigned ? Predicate::ult : Predicate::slt, lower, upper);
  const Value advances =
      check.compare(isUnsigned ? Predicate::ugt : Predicate::sgt, step, check.integer(0, type));
  // A pass may derive the step of an empty loop from its trip count.
  check.require(check.isSource() ? advances : check.implies(runs, advances),
                "has a step that is not positive");
  if (!check.isSource())
    return;
  const Value room = check.difference(check.difference(upper, lower), check.integer(1, type));
  const Value last =
      check.sum(lower, check.difference(room, check.fold<arith::RemUIOp>(room, step)));
  const Value grows =
      check.compare(isUnsigned ? Predicate::ult : Predicate::slt, last, check.sum(last, step));
  check.require(check.implies(runs, grows), "overflows its induction variable");
}

void checkLoops(Requirements &check, mlir::LoopLikeOpInterface loops) {
  for (const auto [lower, upper, step] : llvm::zip(check.valuesOf(*loops.getLoopLowerBounds()),
                                                   check.valuesOf(*loops.getLoopUpperBounds()),
                                                   check.valuesOf(*loops.getLoopSteps())))
    checkLoop(check, lower, upper, step);
}

void checkAffine(Requirements &check, llvm::ArrayRef<mlir::AffineExpr> expressions,
                 ValueRange operands, unsigned dimensions) {
  Value small = check.truth();
  for (const Value operand : operands)
    if (!affine::isAffineInductionVar(operand))
      small = check.both(small, check.isSmall(operand, affineOperandBits));
  check.require(small, "has an operand so large that its arithmetic may overflow");
  for (const mlir::AffineExpr expression : expressions)
    expression.walk([&](mlir::AffineExpr part) {
      const auto binary = dyn_cast<mlir::AffineBinaryOpExpr>(part);
      if (binary && part.getKind() != mlir::AffineExprKind::Add &&
          part.getKind() != mlir::AffineExprKind::Mul)
        check.require(check.allAtLeast(check.evaluate(binary.getRHS(), operands, dimensions), 1),
                      "has a divisor that is not positive");
    });
}

void checkMap(Requirements &check, mlir::AffineMap map, ValueRange operands) {
  checkAffine(check, map.getResults(), operands, map.getNumDims());
}

/// Gives the product of the basis.
Value checkBasis(Requirements &check, const Values &basis) {
  check.require(check.allAtLeast(basis, 1), "has a basis that is not positive");
  return check.checkedProduct(basis);
}

void checkDelinearization(Requirements &check, affine::AffineDelinearizeIndexOp op) {
  const Value count = checkBasis(check, check.valuesOf(op.getMixedBasis()));
  if (op.hasOuterBound())
    check.require(check.isBelow(op.getLinearIndex(), count), "has an index beyond its basis");
}

void checkLinearization(Requirements &check, affine::AffineLinearizeIndexOp op) {
  const Values basis = check.valuesOf(op.getMixedBasis());
  checkBasis(check, basis);
  checkAffine(check, {}, op.getMultiIndex(), 0);
  if (op.getDisjoint())
    for (const auto [index, size] : llvm::zip(op.getMultiIndex().take_back(basis.size()), basis))
      check.require(check.isBelow(index, size), "has an index beyond its basis");
}

void checkInSource(Operation *op, Requirements &check) {
  llvm::TypeSwitch<Operation *>(op)
      .Case<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp, affine::AffineLoadOp,
            affine::AffineStoreOp, affine::AffineVectorLoadOp, affine::AffineVectorStoreOp>(
          [&](auto mapped) { checkMap(check, mapped.getAffineMap(), mapped.getMapOperands()); })
      .Case([&](affine::AffineForOp loop) {
        checkMap(check, loop.getLowerBoundMap(), loop.getLowerBoundOperands());
        checkMap(check, loop.getUpperBoundMap(), loop.getUpperBoundOperands());
      })
      .Case([&](affine::AffineParallelOp loop) {
        checkMap(check, loop.getLowerBoundsMap(), loop.getLowerBoundsOperands());
        checkMap(check, loop.getUpperBoundsMap(), loop.getUpperBoundsOperands());
      })
      .Case([&](affine::AffineIfOp branch) {
        const mlir::IntegerSet set = branch.getIntegerSet();
        checkAffine(check, set.getConstraints(), branch->getOperands(), set.getNumDims());
      })
      .Case([&](affine::AffineDelinearizeIndexOp split) { checkDelinearization(check, split); })
      .Case([&](affine::AffineLinearizeIndexOp join) { checkLinearization(check, join); });
}

} // namespace

void checkIndexing(Operation *op, Requirements &check) {
  if (auto loop = dyn_cast<scf::ForOp>(op))
    checkLoop(check, loop.getLowerBound(), loop.getUpperBound(), loop.getStep(),
              loop.getUnsignedCmp());
  else if (isa<scf::ParallelOp, scf::ForallOp>(op))
    checkLoops(check, cast<mlir::LoopLikeOpInterface>(op));
  else if (check.isSource())
    checkInSource(op, check);
}

} // namespace irscope
