#include "replay/compile/lowering/FoldBarriers.h"

#include "replay/compile/MlirOperations.h"

#include <llvm/ADT/TypeSwitch.h>
#include <mlir/Dialect/Index/IR/IndexOps.h>
#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/Iterators.h>
#include <mlir/IR/Matchers.h>
#include <mlir/IR/TypeUtilities.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace irscope {
namespace {

using mlir::Operation;

constexpr llvm::StringLiteral barrierMark = "irscope.barrier";
/// MLIR takes an unknown operation to have effects.
constexpr llvm::StringLiteral useName = "irscope.use";

/// Some lowerings of the vector dialect need to see that a position is constant.
bool needsBarrier(mlir::OpOperand &operand, bool keepsAll) {
  const mlir::Type type = operand.get().getType();
  if (!type.isIntOrIndexOrFloat() && !mlir::isa<mlir::VectorType, mlir::ComplexType>(type))
    return false;
  if (Operation *source = operand.get().getDefiningOp(); source && source->hasAttr(barrierMark))
    return false;
  if (keepsAll && isa<memref::SubViewOp>(operand.getOwner()))
    return true;
  if (keepsAll &&
      isa<affine::AffineApplyOp, affine::AffineMinOp, affine::AffineMaxOp>(operand.getOwner()))
    return mlir::matchPattern(operand.get(), mlir::m_Constant());
  const mlir::OperationName name = operand.getOwner()->getName();
  if (name.getDialectNamespace() == "vector")
    return !type.isIndex() || isa<vector::CreateMaskOp>(operand.getOwner());
  return llvm::is_contained<llvm::StringRef>({"arith", "complex", "index", "math"},
                                             name.getDialectNamespace());
}

/// The verifiers of named linalg operations match their bodies.
bool hasFixedBody(Operation *op) {
  return isInDialect(op, "linalg") && !isa<linalg::GenericOp>(op);
}

template <typename... Divisions> bool mayHaveZeroDivisor(Operation *op) {
  return llvm::TypeSwitch<Operation *, bool>(op)
      .template Case<Divisions...>(
          [](auto division) { return !mlir::matchPattern(division.getRhs(), mlir::m_NonZero()); })
      .Default(false);
}

bool mayDivideByZero(Operation *op) {
  namespace index = mlir::index;
  return mayHaveZeroDivisor<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp,
                            arith::CeilDivSIOp, arith::CeilDivUIOp, arith::FloorDivSIOp,
                            index::DivSOp, index::DivUOp, index::RemSOp, index::RemUOp,
                            index::CeilDivSOp, index::CeilDivUOp, index::FloorDivSOp, LLVM::SDivOp,
                            LLVM::UDivOp, LLVM::SRemOp, LLVM::URemOp>(op);
}

bool isArithmetic(Operation *op) {
  return op->getNumRegions() == 0 && op->getNumResults() == 1 &&
         !op->hasTrait<mlir::OpTrait::ConstantLike>() &&
         mlir::getElementTypeOrSelf(op->getResult(0)).isIntOrIndexOrFloat() &&
         (op->getResult(0).getType().isIntOrIndexOrFloat() ||
          (isa<mlir::VectorType>(op->getResult(0).getType()) &&
           mlir::cast<mlir::VectorType>(op->getResult(0).getType()).getRank() == 1));
}

void useDeadOperations(Operation *root, bool keepsAll) {
  llvm::DenseSet<Operation *> dead;
  std::vector<Operation *> kept;
  root->walk<mlir::WalkOrder::PreOrder, mlir::ReverseIterator>([&](Operation *op) {
    const bool isUnused =
        llvm::all_of(op->getUsers(), [&](Operation *user) { return dead.contains(user); });
    if (!dead.contains(op->getParentOp()) && !(isUnused && mlir::wouldOpBeTriviallyDead(op)))
      return;
    dead.insert(op);
    if ((keepsAll ? isArithmetic(op) : mayDivideByZero(op)) && !hasFixedBody(op->getParentOp()) &&
        !isa<vector::MaskOp>(op->getParentOp()))
      kept.push_back(op);
  });
  for (Operation *op : kept) {
    mlir::OpBuilder builder(op->getBlock(), std::next(op->getIterator()));
    builder.create(op->getLoc(), builder.getStringAttr(useName), op->getResults());
  }
}

void useDeadInputs(linalg::GenericOp generic) {
  auto builder = mlir::OpBuilder::atBlockBegin(generic.getBody());
  for (const mlir::BlockArgument input : generic.getRegionInputArgs())
    if (input.use_empty())
      builder.create(generic.getLoc(), builder.getStringAttr(useName), mlir::ValueRange(input));
}

void addBarrier(mlir::OpOperand &operand, Operation *before) {
  mlir::OpBuilder builder(before);
  // With one operand, the cast itself would fold.
  const mlir::Value value = operand.get();
  auto barrier = mlir::UnrealizedConversionCastOp::create(
      builder, operand.getOwner()->getLoc(), value.getType(), mlir::ValueRange{value, value});
  barrier->setAttr(barrierMark, builder.getUnitAttr());
  operand.set(barrier.getResult(0));
}

void freezeConstant(Operation *constant) {
  mlir::Value value = constant->getResult(0);
  if (!mlir::getElementTypeOrSelf(value).isIntOrFloat() ||
      constant->getParentOfType<LLVM::GlobalOp>())
    return;
  const auto mayVary = [&](mlir::OpOperand &use) {
    Operation *user = use.getOwner();
    // A vector that is being filled starts as poison.
    return !isa<LLVM::AllocaOp, LLVM::AssumeOp, LLVM::CallIntrinsicOp, LLVM::InlineAsmOp,
                LLVM::FreezeOp>(user) &&
           (isa<LLVM::ConstantOp>(constant) ||
            !isa<LLVM::InsertElementOp, LLVM::InsertValueOp, LLVM::ShuffleVectorOp>(user));
  };
  if (llvm::none_of(value.getUses(), mayVary))
    return;
  mlir::OpBuilder builder(constant->getBlock(), std::next(constant->getIterator()));
  value.replaceUsesWithIf(LLVM::FreezeOp::create(builder, constant->getLoc(), value), mayVary);
}

} // namespace

void freezeConstants(Operation *root) {
  root->walk([](Operation *op) {
    if (isa<LLVM::ConstantOp, LLVM::PoisonOp, LLVM::UndefOp>(op))
      freezeConstant(op);
  });
}

void addFoldBarriers(Operation *root, bool keepsAll) {
  useDeadOperations(root, keepsAll);
  if (keepsAll)
    root->walk(useDeadInputs);
  root->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
    if (hasFixedBody(op))
      return mlir::WalkResult::skip();
    // A `vector.mask` holds one operation alone.
    Operation *parent = op->getParentOp();
    const bool isMasked = parent && isa<vector::MaskOp>(parent);
    for (mlir::OpOperand &operand : op->getOpOperands())
      if (!op->hasTrait<mlir::OpTrait::IsTerminator>() && needsBarrier(operand, keepsAll))
        addBarrier(operand, isMasked ? parent : op);
    return mlir::WalkResult::advance();
  });
}

void removeFoldBarriers(Operation *root) {
  root->walk([](Operation *op) {
    if (op->getName().getStringRef() == useName) {
      op->erase();
    } else if (auto barrier = dyn_cast<mlir::UnrealizedConversionCastOp>(op);
               barrier && op->hasAttr(barrierMark)) {
      replace(op, barrier.getInputs().front());
    }
  });
}

} // namespace irscope
