#include "replay/compile/lowering/Translation.h"

#include "replay/compile/lowering/FoldBarriers.h"
#include "replay/compile/nvptx/Allocas.h"
#include "replay/compile/nvptx/Nvptx.h"

#include <llvm/IR/Module.h>
#include <mlir/Dialect/LLVMIR/LLVMTypes.h>
#include <mlir/IR/Builders.h>
#include <mlir/Target/LLVMIR/Export.h>

namespace irscope {
namespace {

using Cast = mlir::UnrealizedConversionCastOp;
using mlir::dyn_cast;
using mlir::Operation;
using mlir::Type;
using mlir::Value;

/// Empty for a type that is no LLVM aggregate.
llvm::SmallVector<Type> membersOf(Type type) {
  if (const auto structure = dyn_cast<mlir::LLVM::LLVMStructType>(type))
    return llvm::to_vector(structure.getBody());
  if (const auto array = dyn_cast<mlir::LLVM::LLVMArrayType>(type))
    return llvm::SmallVector<Type>(array.getNumElements(), array.getElementType());
  return {};
}

/// `value` as `type`, where the two differ only in the width of their integers; else null.
Value resize(mlir::OpBuilder &builder, Value value, Type type) {
  const auto create = [&](llvm::StringRef name, mlir::ValueRange operands, Type result,
                          llvm::ArrayRef<mlir::NamedAttribute> attributes = {}) -> Value {
    return builder
        .create(value.getLoc(), builder.getStringAttr(name), operands, result, attributes)
        ->getResult(0);
  };
  const Type from = value.getType();
  if (from == type)
    return value;
  if (from.isSignlessInteger() && type.isSignlessInteger()) {
    const bool widens = from.getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth();
    return create(widens ? "llvm.sext" : "llvm.trunc", value, type);
  }

  const llvm::SmallVector<Type> given = membersOf(from);
  const llvm::SmallVector<Type> wanted = membersOf(type);
  if (given.empty() || given.size() != wanted.size())
    return nullptr;
  Value result = create("llvm.mlir.poison", {}, type);
  for (const int64_t index : llvm::seq<int64_t>(given.size())) {
    const mlir::NamedAttribute position =
        builder.getNamedAttr("position", builder.getDenseI64ArrayAttr(index));
    const Value member =
        resize(builder, create("llvm.extractvalue", value, given[index], position), wanted[index]);
    if (!member)
      return nullptr;
    result = create("llvm.insertvalue", {result, member}, type, position);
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
    while (isOneToOne(first->getOperand(0).getDefiningOp<Cast>()))
      first = first->getOperand(0).getDefiningOp<Cast>();
    mlir::OpBuilder builder(cast);
    if (first != cast)
      if (const Value resized = resize(builder, first->getOperand(0), cast.getType(0)))
        cast.getResult(0).replaceAllUsesWith(resized);
  });
}

/// The translation folds an operation on constants, and makes poison of a division by zero.
void freezeDividends(Operation *module) {
  module->walk([](Operation *op) {
    if (!llvm::is_contained<llvm::StringRef>({"llvm.sdiv", "llvm.udiv", "llvm.srem", "llvm.urem"},
                                             op->getName().getStringRef()))
      return;
    mlir::OpBuilder builder(op);
    op->setOperand(0, builder
                          .create(op->getLoc(), builder.getStringAttr("llvm.freeze"),
                                  op->getOperand(0), op->getResultTypes())
                          ->getResult(0));
  });
}

bool translates(Operation *op, bool onHost) {
  const llvm::StringRef name = op->getName().getStringRef();
  if (name.starts_with("llvm."))
    return !onHost || name != "llvm.inline_asm";
  return onHost ? name == "gpu.binary" || name == "gpu.launch_func" : name.starts_with("nvvm.");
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
                                                      llvm::LLVMContext &context) {
  removeFoldBarriers(module);
  bridgeIndexWidths(module);
  TRY(session.run(module, "reconcile-unrealized-casts"));
  const bool onHost = mlir::isa<mlir::ModuleOp>(module);
  if (Operation *leftover = firstLeftover(module, onHost)) {
    leftover->emitError() << "no lowering for `" << leftover->getName().getStringRef() << "` "
                          << (onHost ? "in host code" : "in a kernel");
    return session.failure("cannot lower the stage");
  }

  if (onHost)
    freezeDividends(module);
  mlir::Builder builder(module->getContext());
  module->setAttr("llvm.target_triple", builder.getStringAttr(Nvptx::triple));
  module->setAttr("llvm.data_layout", builder.getStringAttr(Nvptx::dataLayout()));
  auto translated = mlir::translateModuleToLLVMIR(module, context);
  if (!translated)
    return session.failure("cannot translate the stage to LLVM IR");
  dissolveDescriptors(*translated);
  return translated;
}

} // namespace irscope
