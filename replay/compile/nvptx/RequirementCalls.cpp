#include "replay/compile/nvptx/RequirementCalls.h"

#include "replay/compile/instrument/PseudoBuilder.h"
#include "replay/compile/instrument/Sites.h"

#include <llvm/IR/Module.h>

namespace irscope {

void lowerRequirementCalls(llvm::Module &module) {
  Sites sites(module, CodeSide::Device);
  bool any = false;
  for (llvm::Function &function : llvm::make_early_inc_range(module)) {
    llvm::StringRef complaint = function.getName();
    if (!function.isDeclaration() || !complaint.consume_front(requirementPrefix))
      continue;
    any = true;
    PseudoBuilder builder(module.getContext());
    llvm::Value *site = builder.getInt32(sites.add(complaint.str()));
    for (llvm::User *user : llvm::make_early_inc_range(function.users())) {
      auto *call = llvm::cast<llvm::CallInst>(user);
      builder.SetInsertPoint(call);
      builder.pseudo("shadow.fail", {}, {builder.CreateNot(call->getArgOperand(0)), site});
      if (!call->use_empty())
        call->replaceAllUsesWith(llvm::Constant::getNullValue(call->getType()));
      call->eraseFromParent();
    }
    function.eraseFromParent();
  }
  if (any)
    module.appendModuleInlineAsm(sites.table());
}

} // namespace irscope
