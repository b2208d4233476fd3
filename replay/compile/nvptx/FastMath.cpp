#include "replay/compile/nvptx/FastMath.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

namespace irscope {
namespace {

template <typename CallOrFunction> void dropAttributes(CallOrFunction &holder) {
  for (const char *name : {"unsafe-fp-math", "no-nans-fp-math", "no-infs-fp-math",
                           "no-signed-zeros-fp-math", "reciprocal-estimates"})
    holder.removeFnAttr(name);
  holder.removeRetAttr(llvm::Attribute::NoFPClass);
  for (const unsigned index : llvm::seq<unsigned>(holder.arg_size()))
    holder.removeParamAttr(index, llvm::Attribute::NoFPClass);
}

} // namespace

void dropFastMath(llvm::Module &module) {
  llvm::FastMathFlags kept;
  kept.setAllowContract();
  kept.setApproxFunc();
  for (llvm::Function &function : module) {
    dropAttributes(function);
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      if (llvm::isa<llvm::FPMathOperator>(instruction))
        instruction.copyFastMathFlags(instruction.getFastMathFlags() & kept);
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        dropAttributes(*call);
    }
  }
}

} // namespace irscope
