#include "replay/compile/lowering/Translation.h"

#include "core/support/Text.h"
#include "replay/bundle/PtxLines.h"
#include "replay/compile/Emitter.h"
#include "replay/compile/Locations.h"
#include "replay/compile/MlirOperations.h"
#include "replay/compile/lowering/FoldBarriers.h"
#include "replay/compile/lowering/checks/PoisonFlags.h"
#include "replay/compile/lowering/checks/Requirements.h"
#include "replay/compile/nvptx/Allocas.h"
#include "replay/compile/nvptx/Nvptx.h"
#include "replay/compile/nvptx/RequirementCalls.h"
#include "replay/compile/probes/LlvmProbes.h"
#include "replay/compile/probes/MlirProbes.h"

#include <llvm/ADT/TypeSwitch.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <mlir/IR/Builders.h>
#include <mlir/IR/TypeUtilities.h>
#include <mlir/Interfaces/SideEffectInterfaces.h>
#include <mlir/Target/LLVMIR/Export.h>

namespace irscope {
namespace {

using Cast = mlir::UnrealizedConversionCastOp;
using mlir::Operation;
using mlir::Type;
using mlir::Value;

/// `value` as `type`, where the two differ only in the width of their integers; else null.
Value resize(Emitter &emit, Value value, Type type) {
  const Type from = value.getType();
  if (from == type)
    return value;
  if (from.isSignlessInteger() && type.isSignlessInteger()) {
    if (from.getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
      return LLVM::SExtOp::create(emit, type, value);
    return LLVM::TruncOp::create(emit, type, value);
  }

  const llvm::SmallVector<Type> given = membersOf(from);
  const llvm::SmallVector<Type> wanted = membersOf(type);
  if (given.empty() || given.size() != wanted.size())
    return nullptr;
  Value result = LLVM::PoisonOp::create(emit, type);
  for (const int64_t index : llvm::seq<int64_t>(given.size())) {
    const Value member =
        resize(emit, LLVM::ExtractValueOp::create(emit, value, index), wanted[index]);
    if (!member)
      return nullptr;
    result = LLVM::InsertValueOp::create(emit, result, member, index);
  }
  return result;
}

/// Where the stage has lowered some operations with `index-bitwidth=32` and we the rest with 64,
/// the casts between them do not cancel: they lead from one width, through `index` or a memref, to
/// the other.
void bridgeIndexWidths(Operation *module) {
  const auto isOneToOne = [](Cast cast) {
    return cast && cast->getNumOperands() == 1 && cast->getNumResults() == 1;
  };
  module->walk([&](Cast cast) {
    if (!isOneToOne(cast))
      return;
    Cast first = cast;
    while (isOneToOne(first.getInputs().front().getDefiningOp<Cast>()))
      first = first.getInputs().front().getDefiningOp<Cast>();
    if (first == cast)
      return;
    Emitter emit(cast);
    if (const Value resized = resize(emit, first.getInputs().front(), cast.getType(0)))
      cast.getResult(0).replaceAllUsesWith(resized);
  });
}

/// The translation folds an operation on constants, and makes poison of a division by zero.
void freezeDividends(Operation *module) {
  module->walk([](Operation *op) {
    llvm::TypeSwitch<Operation *>(op).Case<LLVM::SDivOp, LLVM::UDivOp, LLVM::SRemOp, LLVM::URemOp>(
        [](auto division) {
          Emitter emit(division);
          division.getLhsMutable().assign(LLVM::FreezeOp::create(emit, division.getLhs()));
        });
  });
}

/// Likewise an operation on constants alone would leave nothing to tap.
void freezeConstantOperands(Operation *module) {
  const auto isConstant = [](Value value) {
    return llvm::isa_and_present<LLVM::ConstantOp, LLVM::PoisonOp, LLVM::UndefOp>(
        value.getDefiningOp());
  };
  module->walk([&](Operation *op) {
    if (op->getNumResults() != 1 || !mlir::isPure(op) || !isInDialect(op, "llvm") ||
        isa<LLVM::FreezeOp>(op) || !mlir::getElementTypeOrSelf(op->getResult(0)).isIntOrFloat() ||
        !llvm::all_of(op->getOperands(), isConstant) ||
        op->getParentOfType<LLVM::LLVMFuncOp>() == nullptr ||
        op->getName().getStringRef().starts_with("llvm.intr."))
      return;
    Emitter emit(op);
    for (mlir::OpOperand &operand : op->getOpOperands())
      if (operand.get().getDefiningOp<LLVM::ConstantOp>())
        operand.set(LLVM::FreezeOp::create(emit, operand.get()));
  });
}

bool translates(Operation *op, bool onHost) {
  if (isInDialect(op, "llvm"))
    return !onHost || !isa<LLVM::InlineAsmOp>(op);
  return onHost ? isa<gpu::BinaryOp, gpu::LaunchFuncOp>(op) : isInDialect(op, "nvvm");
}

/// Casts and their like are only the traces of what could not be lowered, so they come last.
Operation *firstLeftover(Operation *module, bool onHost) {
  Operation *cause = nullptr;
  Operation *trace = nullptr;
  module->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
    if (op == module || translates(op, onHost))
      return;
    const llvm::StringRef dialect = op->getName().getDialectNamespace();
    const bool isTrace = dialect == "builtin" || dialect == "bufferization" || dialect == "func" ||
                         dialect == "cf" || op->hasTrait<mlir::OpTrait::ConstantLike>();
    Operation *&first = isTrace ? trace : cause;
    first = first ? first : op;
  });
  return cause ? cause : trace;
}

} // namespace

Result<std::unique_ptr<llvm::Module>> translateToLlvm(MlirSession &session, Operation *module,
                                                      Instrumentation instrumentation,
                                                      llvm::LLVMContext &context) {
  removeFoldBarriers(module);
  lowerRequirements(module);
  lowerProbes(module);
  bridgeIndexWidths(module);
  TRY(session.run(module, "reconcile-unrealized-casts"));
  const bool onHost = mlir::isa<mlir::ModuleOp>(module);
  if (Operation *leftover = firstLeftover(module, onHost)) {
    leftover->emitError() << "no lowering for `" << leftover->getName().getStringRef() << "` "
                          << (onHost ? "in host code" : "in a kernel");
    return session.failure("cannot lower the stage");
  }

  keepOwnFlags(module, instrumentation);
  if (onHost)
    freezeDividends(module);
  if (instrumentation == Instrumentation::Taps)
    freezeConstantOperands(module);
  prepareLinesForTranslation(module);
  mlir::Builder builder(module->getContext());
  module->setAttr(LLVM::LLVMDialect::getTargetTripleAttrName(),
                  builder.getStringAttr(Nvptx::triple));
  module->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                  builder.getStringAttr(Nvptx::dataLayout()));
  auto translated = mlir::translateModuleToLLVMIR(module, context, "LLVMDialectModule",
                                                  /*disableVerification=*/true);
  if (!translated)
    return session.failure("cannot translate the stage to LLVM IR");
  // Attributes may still refer to the stage's own debug information, which no longer fits.
  keepOnlyStageLines(*translated, stageFileName);
  std::string complaint;
  if (llvm::raw_string_ostream stream(complaint); llvm::verifyModule(*translated, &stream))
    return fail(ErrorKind::Unsupported, "cannot translate the stage to LLVM IR: {:.240}",
                trim(firstLineOf(complaint)));
  lowerProbeCalls(*translated);
  dissolveDescriptors(*translated);
  lowerRequirementCalls(*translated);
  return translated;
}

} // namespace irscope
