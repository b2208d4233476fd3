#include "replay/compile/lowering/checks/PoisonFlags.h"

#include "replay/compile/Emitter.h"
#include "replay/compile/lowering/checks/Checks.h"

#include <mlir/IR/TypeUtilities.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>

namespace irscope {
namespace {

using mlir::Operation;
using mlir::Value;

/// The name of a location, since what an operation is lowered to inherits that and nothing else.
constexpr llvm::StringLiteral noFlagsMark = "irscope.no_flags";

/// Whether the operation's flags go with it when it becomes a call.
bool mayBecomeCall(Operation *op) {
  return isInDialect(op, "math") || isa<arith::RemFOp, arith::MaxNumFOp, arith::MinNumFOp,
                                        arith::MaximumFOp, arith::MinimumFOp>(op);
}

/// Negating twice changes no bit, and makes poison of what `flags` rule out.
void passThroughFlags(Emitter &emit, mlir::OpOperand &use, arith::FastMathFlags flags) {
  if (isa<mlir::FloatType>(mlir::getElementTypeOrSelf(use.get())))
    use.set(arith::NegFOp::create(emit, arith::NegFOp::create(emit, use.get(), flags), flags));
}

void keepFastMath(arith::ArithFastMathInterface op) {
  const arith::FastMathFlagsAttr stated = op.getFastMathFlagsAttr();
  const arith::FastMathFlags flags =
      stated ? stated.getValue() & (arith::FastMathFlags::nnan | arith::FastMathFlags::ninf)
             : arith::FastMathFlags::none;
  if (flags == arith::FastMathFlags::none || !mayBecomeCall(op) ||
      isa<vector::MaskOp>(op->getParentOp()))
    return;
  Emitter emit(op);
  for (mlir::OpOperand &operand : op->getOpOperands())
    passThroughFlags(emit, operand, flags);
  emit.setInsertionPointAfter(op);
  for (mlir::OpOperand *use : llvm::to_vector(llvm::make_pointer_range(op->getUses())))
    passThroughFlags(emit, *use, flags);
}

/// The flags in what it is lowered to are then all those of the loop's indices and addresses.
bool becomesPlainLoop(Operation *op) {
  auto flagged = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op);
  return llvm::any_of(op->getResultTypes(), llvm::IsaPred<mlir::TensorType>) &&
         !(flagged && (flagged.hasNoSignedWrap() || flagged.hasNoUnsignedWrap()));
}

bool isMarked(Operation *op) {
  return op->getLoc()
      ->walk([](mlir::Location part) {
        const auto named = dyn_cast<mlir::NameLoc>(part);
        return named && named.getName() == noFlagsMark ? mlir::WalkResult::interrupt()
                                                       : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

/// The translation to LLVM IR computes an operation on constants without regard to its flags.
void hideConstants(Operation *module) {
  llvm::DenseSet<Value> constants;
  module->walk([&](Operation *op) {
    const auto isConstant = [&](Value value) { return constants.contains(value); };
    if (!isa<LLVM::ConstantOp>(op) && (op->getNumOperands() == 0 || !mlir::isPure(op) ||
                                       !llvm::all_of(op->getOperands(), isConstant)))
      return;
    auto flagged = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(op);
    if (flagged && flagged.getOverflowFlags() != LLVM::IntegerOverflowFlags::none) {
      mlir::OpBuilder builder(op);
      op->setOperand(0, LLVM::FreezeOp::create(builder, op->getLoc(), op->getOperand(0)));
    } else {
      constants.insert_range(op->getResults());
    }
  });
}

} // namespace

void markOwnFlags(mlir::ModuleOp module, Instrumentation instrumentation) {
  if (!checksBehaviour(instrumentation))
    return;
  const auto mark = mlir::StringAttr::get(module.getContext(), noFlagsMark);
  for (Operation *op : findAll<Operation *>(module)) {
    // A real compile may rely on affine arithmetic not to overflow, so a Source must show it.
    const bool isOwn = (isInDialect(op, "arith") && !becomesPlainLoop(op)) ||
                       isInDialect(op, "llvm") || isInDialect(op, "ptr") ||
                       (instrumentation == Instrumentation::Source && isInDialect(op, "affine"));
    if (!isOwn)
      op->setLoc(mlir::NameLoc::get(mark, op->getLoc()));
    if (const auto flagged = dyn_cast<arith::ArithFastMathInterface>(op))
      keepFastMath(flagged);
  }
}

void keepOwnFlags(Operation *module, Instrumentation instrumentation) {
  if (!checksBehaviour(instrumentation))
    return;
  module->walk([](Operation *op) {
    if (auto step = dyn_cast<LLVM::GEPOp>(op); step && isMarked(op))
      step.setNoWrapFlags(LLVM::GEPNoWrapFlags::none);
    if (auto flagged = dyn_cast<LLVM::IntegerOverflowFlagsInterface>(op); flagged && isMarked(op))
      flagged.setOverflowFlags(LLVM::IntegerOverflowFlags::none);
  });
  hideConstants(module);
}

} // namespace irscope
