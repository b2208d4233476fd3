#include "replay/compile/lowering/ObservedMemrefs.h"

#include "replay/bundle/ObservedFunction.h"
#include "replay/compile/MlirOperations.h"
#include "replay/compile/Spelling.h"
#include "replay/compile/nvptx/ObservedCalls.h"

#include <mlir/IR/BuiltinTypes.h>
#include <mlir/Interfaces/FunctionInterfaces.h>

namespace irscope {
namespace {

using Function = mlir::FunctionOpInterface;

std::optional<Parameter> describe(mlir::Type type) {
  Parameter parameter;
  if (const auto memref = mlir::dyn_cast<mlir::BaseMemRefType>(type)) {
    parameter.kind = ParameterKind::Buffer;
    if (memref.hasRank())
      parameter.shape.assign(memref.getRank(), dynamicSize);
    else
      parameter.role = unrankedRole;
    type = memref.getElementType();
  }
  parameter.type = parseElementType(spelling(type));
  return parameter.type ? std::optional(parameter) : std::nullopt;
}

bool isOnlyCalledForEffect(Function function, mlir::ModuleOp module) {
  const auto uses = mlir::SymbolTable::getSymbolUses(function, module);
  return uses && llvm::all_of(*uses, [](const mlir::SymbolTable::SymbolUse &use) {
           return mlir::isa<mlir::CallOpInterface>(use.getUser()) && use.getUser()->use_empty();
         });
}

} // namespace

void observeMemrefCalls(mlir::ModuleOp module, Bundle &bundle) {
  for (Function function : module.getOps<Function>()) {
    if (!function.isExternal() || isLibraryFunction(function.getName()) ||
        llvm::none_of(function.getArgumentTypes(), llvm::IsaPred<mlir::BaseMemRefType>) ||
        function.getNumResults() > 1 ||
        !llvm::all_of(function.getResultTypes(), std::mem_fn(&mlir::Type::isIntOrIndexOrFloat)) ||
        !isOnlyCalledForEffect(function, module))
      continue;
    Signature signature{.entry = function.getName().str()};
    for (const mlir::Type type : function.getArgumentTypes())
      if (const std::optional<Parameter> argument = describe(type))
        signature.arguments.push_back(*argument);
    const std::string prefix(
        function->hasAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName()) ? cInterfacePrefix : "");
    if (signature.arguments.size() == function.getNumArguments())
      bundle.constants.push_back(describeObserved(prefix + signature.entry, signature));
  }
}

} // namespace irscope
