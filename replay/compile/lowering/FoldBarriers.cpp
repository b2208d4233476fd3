#include "replay/compile/lowering/FoldBarriers.h"

#include <mlir/IR/Builders.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Iterators.h>
#include <mlir/IR/Matchers.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace irscope {
namespace {

using mlir::Operation;

constexpr llvm::StringLiteral barrierMark = "irscope.barrier";
/// MLIR takes an unknown operation to have effects.
constexpr llvm::StringLiteral useName = "irscope.use";

/// Some lowerings of the vector dialect need to see that a position is constant.
bool needsBarrier(mlir::OpOperand &operand) {
  const mlir::Type type = operand.get().getType();
  if (!type.isIntOrIndexOrFloat() && !mlir::isa<mlir::VectorType, mlir::ComplexType>(type))
    return false;
  const mlir::OperationName name = operand.getOwner()->getName();
  if (name.getDialectNamespace() == "vector")
    return !type.isIndex() || name.getStringRef() == "vector.create_mask";
  return llvm::is_contained<llvm::StringRef>({"arith", "complex", "index", "math"},
                                             name.getDialectNamespace());
}

/// The verifiers of named linalg operations match their bodies.
bool hasFixedBody(Operation *op) {
  return op->getName().getDialectNamespace() == "linalg" &&
         op->getName().getStringRef() != "linalg.generic";
}

bool mayDivideByZero(Operation *op) {
  constexpr llvm::StringLiteral starts[] = {
      "arith.divsi",    "arith.divui", "arith.remsi", "arith.remui", "arith.ceildiv",
      "arith.floordiv", "index.div",   "index.rem",   "index.ceil",  "index.floor",
      "llvm.sdiv",      "llvm.udiv",   "llvm.srem",   "llvm.urem"};
  const llvm::StringRef name = op->getName().getStringRef();
  return llvm::any_of(starts, [&](llvm::StringRef start) { return name.starts_with(start); }) &&
         op->getNumOperands() == 2 && !mlir::matchPattern(op->getOperand(1), mlir::m_NonZero());
}

void useDeadDivisions(Operation *root) {
  llvm::DenseSet<Operation *> dead;
  std::vector<Operation *> divisions;
  root->walk<mlir::WalkOrder::PreOrder, mlir::ReverseIterator>([&](Operation *op) {
    const bool isUnused =
        llvm::all_of(op->getUsers(), [&](Operation *user) { return dead.contains(user); });
    if (!dead.contains(op->getParentOp()) && !(isUnused && mlir::wouldOpBeTriviallyDead(op)))
      return;
    dead.insert(op);
    if (mayDivideByZero(op) && !hasFixedBody(op->getParentOp()) &&
        op->getParentOp()->getName().getStringRef() != "vector.mask")
      divisions.push_back(op);
  });
  for (Operation *division : divisions) {
    mlir::OpBuilder builder(division->getBlock(), std::next(division->getIterator()));
    builder.create(division->getLoc(), builder.getStringAttr(useName), division->getResults());
  }
}

} // namespace

void addFoldBarriers(Operation *root) {
  useDeadDivisions(root);
  root->walk<mlir::WalkOrder::PreOrder>([](Operation *op) {
    if (hasFixedBody(op))
      return mlir::WalkResult::skip();
    // A `vector.mask` holds one operation alone.
    Operation *parent = op->getParentOp();
    const bool isMasked = parent && parent->getName().getStringRef() == "vector.mask";
    for (mlir::OpOperand &operand : op->getOpOperands()) {
      if (op->hasTrait<mlir::OpTrait::IsTerminator>() || !needsBarrier(operand))
        continue;
      mlir::OpBuilder builder(isMasked ? parent : op);
      // With one operand, the cast itself would fold.
      const mlir::Value value = operand.get();
      auto barrier = mlir::UnrealizedConversionCastOp::create(
          builder, op->getLoc(), value.getType(), mlir::ValueRange{value, value});
      barrier->setAttr(barrierMark, builder.getUnitAttr());
      operand.set(barrier.getResult(0));
    }
    return mlir::WalkResult::advance();
  });
}

void removeFoldBarriers(Operation *root) {
  root->walk([](Operation *op) {
    if (op->getName().getStringRef() == useName) {
      op->erase();
    } else if (mlir::isa<mlir::UnrealizedConversionCastOp>(op) && op->hasAttr(barrierMark)) {
      op->getResult(0).replaceAllUsesWith(op->getOperand(0));
      op->erase();
    }
  });
}

} // namespace irscope
