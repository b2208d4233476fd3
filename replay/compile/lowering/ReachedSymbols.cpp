#include "replay/compile/lowering/ReachedSymbols.h"

#include "replay/compile/lowering/NvidiaDialects.h"

namespace irscope {
namespace {

using mlir::Operation;

mlir::StringAttr symbolOf(Operation *op) {
  return op->getAttrOfType<mlir::StringAttr>(mlir::SymbolTable::getSymbolAttrName());
}

/// Goes by name alone, which may keep too much, but needs no knowledge of an operation.
class Reach {
public:
  explicit Reach(Operation *entry) {
    enter(entry->getParentOp());
    reach(symbolOf(entry));
    if (mlir::isa<mlir::ModuleOp>(entry->getParentOp()) && !isMarkedAsKernel(entry) &&
        symbolOf(entry) != "main")
      for (Operation &op : *entry->getBlock())
        if (isPlainVariable(op))
          reach(symbolOf(&op));
    while (!pending_.empty())
      enter(pending_.pop_back_val());
  }

  auto unreached() const { return llvm::make_second_range(unreached_); }

private:
  void enter(Operation *op) {
    op->getAttrDictionary().walk([&](mlir::SymbolRefAttr name) { reach(name.getRootReference()); });
    const bool holdsSymbols = op->hasTrait<mlir::OpTrait::SymbolTable>();
    for (mlir::Region &region : op->getRegions())
      for (Operation &inner : region.getOps())
        if (const mlir::StringAttr name = holdsSymbols ? symbolOf(&inner) : nullptr;
            name && !reached_.contains(name) && inner.use_empty())
          unreached_[name].push_back(&inner);
        else
          pending_.push_back(&inner);
  }

  void reach(mlir::StringAttr name) {
    if (reached_.insert(name).second)
      llvm::append_range(pending_, std::exchange(unreached_[name], {}));
  }

  llvm::DenseSet<mlir::StringAttr> reached_;
  llvm::DenseMap<mlir::StringAttr, std::vector<Operation *>> unreached_;
  llvm::SmallVector<Operation *> pending_;
};

bool isLibmName(llvm::StringRef name, mlir::MLIRContext *context) {
  return llvm::any_of(std::array{name, name.drop_back(name.ends_with("f"))}, [&](auto stem) {
    return stem == "fabs" || stem == "pow" ||
           context->isOperationRegistered(("math." + stem).str());
  });
}

} // namespace

bool isPlainVariable(Operation &op) {
  if (auto global = dyn_cast<LLVM::GlobalOp>(op)) {
    const auto uses = mlir::SymbolTable::getSymbolUses(&op);
    return !global.getConstant() && uses && uses->empty();
  }
  auto global = dyn_cast<memref::GlobalOp>(op);
  return global && !global.getConstant() && !global.isExternal() && global.isPublic() &&
         !global.getType().getMemorySpace() && global.getType().getLayout().isIdentity();
}

void dropUnreachedSymbols(Operation *entry) {
  for (Operation &op : llvm::make_early_inc_range(*entry->getBlock()))
    if ((mlir::isa<mlir::ModuleOp>(op) && !symbolOf(&op)) || isInDialect(&op, "transform"))
      op.erase();
  const Reach reach(entry);
  for (const std::vector<Operation *> &sameNamed : reach.unreached())
    for (Operation *symbol : sameNamed)
      symbol->erase();
}

void renameLibmClashes(mlir::ModuleOp module) {
  for (auto function : module.getOps<mlir::FunctionOpInterface>()) {
    if (function.isExternal() || !isLibmName(function.getName(), module.getContext()))
      continue;
    const auto name = mlir::StringAttr::get(module.getContext(), function.getName() + "$own");
    if (mlir::succeeded(mlir::SymbolTable::replaceAllSymbolUses(function, name, module)))
      mlir::SymbolTable::setSymbolName(function, name);
  }
}

} // namespace irscope
