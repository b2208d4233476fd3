#include "replay/compile/iree/ProgramDispatches.h"

#include "replay/compile/iree/CallKeeping.h"
#include "replay/compile/iree/DispatchArguments.h"
#include "replay/compile/iree/DispatchModule.h"
#include "replay/compile/iree/StandIns.h"

#include <mlir/IR/SymbolTable.h>

#include <deque>

namespace irscope::iree {
namespace {

/// The operands of a dispatchOp.
struct Operands {
  std::deque<mlir::Value> buffers;
  std::deque<mlir::Value> scalars;
  mlir::ValueRange workload;

  explicit Operands(mlir::Operation *op) {
    const auto count = op->getAttrOfType<mlir::IntegerAttr>("workload");
    workload = op->getOperands().take_back(count ? count.getInt() : 0);
    for (const mlir::Value value : op->getOperands().drop_back(workload.size()))
      (llvm::isa<mlir::MemRefType>(value.getType()) ? buffers : scalars).push_back(value);
  }
};

/// The dispatches of a linked executable share one binary. Null where `module` has no such one yet.
mlir::StringAttr nameOfTwin(mlir::ModuleOp module, mlir::Operation *op) {
  if (auto binary = dyn_cast<gpu::BinaryOp>(op))
    for (gpu::BinaryOp known : module.getOps<gpu::BinaryOp>())
      if (known.getObjects() == binary.getObjects())
        return known.getSymNameAttr();
  return {};
}

/// Moves a translated dispatch into `module`. Its constants and kernels get names of their own.
void adopt(mlir::ModuleOp module, mlir::ModuleOp translated, const std::string &name) {
  for (mlir::Operation &op : llvm::make_early_inc_range(translated)) {
    const mlir::StringAttr old = mlir::SymbolTable::getSymbolName(&op);
    if (old.getValue() == name)
      continue;
    const mlir::StringAttr twin = nameOfTwin(module, &op);
    const auto renamed =
        twin ? twin : mlir::StringAttr::get(module.getContext(), name + "_" + old.getValue());
    // It fails only within unknown operations that have regions, which cannot be lowered anyway.
    (void)mlir::SymbolTable::replaceAllSymbolUses(old, renamed, translated);
    if (twin)
      op.erase();
    else
      mlir::SymbolTable::setSymbolName(&op, renamed);
  }
  module.getBody()->getOperations().splice(module.getBody()->end(),
                                           translated.getBody()->getOperations());
  for (const mlir::NamedAttribute attribute : translated->getDiscardableAttrs())
    module->setAttr(attribute.getName(), attribute.getValue());
}

Result<void> call(mlir::Operation *op, func::FuncOp callee, Operands operands) {
  Emitter emit(op);
  llvm::SmallVector<mlir::Value> arguments;
  for (const mlir::Type type : callee.getArgumentTypes()) {
    const bool isBuffer = llvm::isa<mlir::MemRefType>(type);
    std::deque<mlir::Value> &values = isBuffer ? operands.buffers : operands.scalars;
    if (values.empty())
      break;
    arguments.push_back(isBuffer ? emit.fold<memref::CastOp>(type, values.front())
                                 : values.front());
    values.pop_front();
  }
  const mlir::StringAttr name = callee.getSymNameAttr();
  if (arguments.size() != callee.getNumArguments() || !operands.buffers.empty() ||
      !operands.scalars.empty())
    return fail(ErrorKind::Unsupported, "the dispatch @{} does not take what it is given",
                name.str());
  func::CallOp::create(emit, name, mlir::TypeRange(), arguments);
  op->erase();
  return {};
}

} // namespace

Result<void> callDispatches(MlirSession &session, const StageTokens &stage, func::FuncOp program,
                            CodeOptions code, Remarks &remarks) {
  auto module = llvm::cast<mlir::ModuleOp>(program->getParentOp());
  for (mlir::Operation *op : findStandIns(program, dispatchOp)) {
    const std::string name = op->getAttrOfType<mlir::FlatSymbolRefAttr>("callee").getValue().str();
    Operands operands(op);
    if (const std::optional<Dispatch> dispatch = findDispatch(stage, name);
        dispatch && !dispatch->isEarly) {
      if (!module.lookupSymbol(name)) {
        const Interface interface{
            {name, wholeBindingArguments(operands.buffers.size(), operands.scalars.size(),
                                         operands.workload.size())},
            true,
            op->hasAttr("grid")};
        const Module translated =
            TRY(translateDispatch(session, stage, *dispatch, interface, {}, code, remarks));
        adopt(module, *translated, name);
      }
      if (code.keepsCalls)
        keepCall(op, name, {operands.buffers.begin(), operands.buffers.end()},
                 {operands.scalars.begin(), operands.scalars.end()});
      Emitter emit(op);
      for (const mlir::Value size : operands.workload)
        operands.scalars.push_back(emit.fold<arith::IndexCastUIOp>(emit.getI32Type(), size));
    }
    const auto callee = module.lookupSymbol<func::FuncOp>(name);
    if (!callee)
      return fail(ErrorKind::Unsupported, "the stage lacks the code of the dispatch @{}", name);
    TRY(call(op, callee, operands));
  }
  return {};
}

} // namespace irscope::iree
