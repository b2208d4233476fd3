#include "replay/compile/lowering/checks/Requirements.h"

#include "replay/compile/nvptx/RequirementCalls.h"

#include <llvm/ADT/StringMap.h>

namespace irscope {
namespace {

using mlir::Operation;
using mlir::Value;
using Predicate = arith::CmpIPredicate;

/// MLIR takes an unknown operation to have effects, and so keeps it in its place.
constexpr llvm::StringLiteral requireName = "irscope.require";
constexpr llvm::StringLiteral messageName = "message";

/// These two regions hold nothing but their own kind of operation.
Operation *placeFor(Operation *op) {
  return isa<vector::MaskOp, scf::InParallelOp>(op->getParentOp()) ? op->getParentOp() : op;
}

} // namespace

Requirements::Requirements(Operation *op, std::string subject, Instrumentation instrumentation)
    : Emitter(placeFor(op)), subject_(std::move(subject)), instrumentation_(instrumentation) {}

void Requirements::require(Value condition, std::string_view complaint) {
  if (constantOf(condition).value_or(0) != 0)
    return;
  OpBuilder::create(
      getLoc(), getStringAttr(requireName), condition, {},
      getNamedAttr(messageName, getStringAttr(fmt::format("`{}` {}", subject_, complaint))));
}

Requirements::Values Requirements::valuesOf(llvm::ArrayRef<mlir::OpFoldResult> sizes) {
  return llvm::map_to_vector(sizes, [&](mlir::OpFoldResult size) { return valueOf(size); });
}

Value Requirements::sizeOf(Value shaped, int64_t dimension) {
  const auto type = cast<mlir::ShapedType>(shaped.getType());
  if (type.hasRank() && !type.isDynamicDim(dimension))
    return index(type.getDimSize(dimension));
  if (isa<mlir::TensorType>(type))
    return tensor::DimOp::create(*this, shaped, dimension);
  return memref::DimOp::create(*this, shaped, dimension);
}

Requirements::Values Requirements::sizesOf(Value shaped) {
  return llvm::map_to_vector(llvm::seq(cast<mlir::ShapedType>(shaped.getType()).getRank()),
                             [&](int64_t dimension) { return sizeOf(shaped, dimension); });
}

Value Requirements::implies(Value premise, Value conclusion) {
  return either(fold<arith::XOrIOp>(premise, truth()), conclusion);
}

Value Requirements::compare(Predicate predicate, Value left, Value right) {
  return fold<arith::CmpIOp>(predicate, left, right);
}

Value Requirements::isBelow(Value index, Value end) {
  return compare(Predicate::ult, index, end);
}

Value Requirements::isSmall(Value value, int bits) {
  const Value shifted = sum(value, index(int64_t{1} << bits));
  return isBelow(shifted, index(static_cast<int64_t>(uint64_t{2} << bits)));
}

Value Requirements::allEqual(mlir::ValueRange left, mlir::ValueRange right) {
  Value all = truth();
  for (const auto [one, other] : llvm::zip(left, right))
    all = both(all, equal(one, other));
  return all;
}

Value Requirements::allAtLeast(mlir::ValueRange values, int64_t least) {
  Value all = truth();
  for (const Value value : values)
    all = both(all, compare(Predicate::sge, value, integer(least, value.getType())));
  return all;
}

Value Requirements::checkedProduct(mlir::ValueRange factors) {
  require(allAtLeast(factors, 0), "has a negative size");
  Value total = index(1);
  for (const Value factor : factors) {
    const Value most =
        fold<arith::DivUIOp>(index(INT64_MAX), fold<arith::MaxSIOp>(total, index(1)));
    require(compare(Predicate::sle, factor, most), "has sizes whose product overflows");
    total = product(total, factor);
  }
  return total;
}

Value Requirements::evaluate(mlir::AffineExpr expression, mlir::ValueRange operands,
                             unsigned dimensions) {
  if (const auto constant = dyn_cast<mlir::AffineConstantExpr>(expression))
    return index(constant.getValue());
  if (const auto dimension = dyn_cast<mlir::AffineDimExpr>(expression))
    return operands[dimension.getPosition()];
  if (const auto symbol = dyn_cast<mlir::AffineSymbolExpr>(expression))
    return operands[dimensions + symbol.getPosition()];
  const auto binary = cast<mlir::AffineBinaryOpExpr>(expression);
  const Value left = evaluate(binary.getLHS(), operands, dimensions);
  const Value right = evaluate(binary.getRHS(), operands, dimensions);
  const mlir::AffineExprKind kind = binary.getKind();
  if (kind == mlir::AffineExprKind::Add)
    return sum(left, right);
  if (kind == mlir::AffineExprKind::Mul)
    return product(left, right);

  require(allAtLeast(right, 1), "has a divisor that is not positive");
  const Value quotient = fold<arith::DivSIOp>(left, right);
  const Value rest = fold<arith::RemSIOp>(left, right);
  const Value zero = index(0);
  const auto adjusted = [&](Value condition, Value value, Value by) {
    return sum(value, fold<arith::SelectOp>(condition, by, zero));
  };
  if (kind == mlir::AffineExprKind::CeilDiv)
    return adjusted(less(zero, rest), quotient, index(1));
  return kind == mlir::AffineExprKind::Mod ? adjusted(less(rest, zero), rest, right)
                                           : adjusted(less(rest, zero), quotient, index(-1));
}

void lowerRequirements(Operation *module) {
  llvm::StringMap<LLVM::LLVMFuncOp> callees;
  module->walk([&](Operation *op) {
    if (op->getName().getStringRef() != requireName)
      return;
    Emitter emit(op);
    const std::string name =
        std::string(requirementPrefix) + op->getAttrOfType<mlir::StringAttr>(messageName).str();
    LLVM::LLVMFuncOp &callee = callees[name];
    if (!callee) {
      auto top = mlir::OpBuilder::atBlockBegin(&module->getRegion(0).front());
      callee = LLVM::LLVMFuncOp::create(
          top, op->getLoc(), name,
          LLVM::LLVMFunctionType::get(emit.getType<LLVM::LLVMVoidType>(), emit.getI1Type()));
    }
    LLVM::CallOp::create(emit, callee, op->getOperands());
    op->erase();
  });
}

} // namespace irscope
