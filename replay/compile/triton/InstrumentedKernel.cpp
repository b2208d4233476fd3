#include "replay/compile/triton/InstrumentedKernel.h"

#include "replay/bundle/PtxLines.h"
#include "replay/compile/nvptx/LlvmEntries.h"
#include "replay/compile/nvptx/RequirementCalls.h"
#include "replay/compile/nvptx/Retargeting.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace irscope::triton {
namespace {

/// add_checks.py passes a masked load and its mask to such a function. Triton's IR has no `undef`,
/// and would fold a choice of poison.
constexpr llvm::StringLiteral maskedPrefix = "irscope.masked ";

/// Triton fills up the vector of a conversion, such as one from fp8, with `undef`. Inline assembly
/// would pass that on to all its results.
void zeroPadding(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      if (!llvm::isa<llvm::InsertElementInst>(instruction))
        continue;
      llvm::Constant *zero = llvm::Constant::getNullValue(instruction.getType()->getScalarType());
      if (auto *vector = llvm::dyn_cast<llvm::Constant>(instruction.getOperand(0)))
        instruction.setOperand(0, llvm::isa<llvm::UndefValue>(vector)
                                      ? llvm::Constant::getNullValue(vector->getType())
                                      : llvm::Constant::replaceUndefsWith(vector, zero));
    }
}

void undefineMaskedLanes(llvm::Module &module) {
  for (llvm::Function &function : module) {
    if (!function.getName().starts_with(maskedPrefix))
      continue;
    for (llvm::User *user : llvm::make_early_inc_range(function.users())) {
      auto *call = llvm::cast<llvm::CallInst>(user);
      call->replaceAllUsesWith(llvm::SelectInst::Create(
          call->getArgOperand(1), call->getArgOperand(0), llvm::UndefValue::get(call->getType()),
          "masked", call->getIterator()));
      call->eraseFromParent();
    }
  }
}

/// Those of add_barriers.py.
void removeBarriers(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call == nullptr)
        continue;
      const auto *code = llvm::dyn_cast<llvm::InlineAsm>(call->getCalledOperand());
      const llvm::StringRef name =
          code ? code->getAsmString() : call->getCalledOperand()->getName();
      if (name.starts_with("irscope.freeze")) {
        llvm::ReplaceInstWithInst(call, new llvm::FreezeInst(call->getArgOperand(0)));
      } else if (name.starts_with("irscope.keep")) {
        if (!call->use_empty())
          call->replaceAllUsesWith(llvm::PoisonValue::get(call->getType()));
        call->eraseFromParent();
      }
    }
}

} // namespace

Result<Bundle> bundleInstrumented(std::string_view llvmIr, const CompileOptions &options) {
  llvm::LLVMContext context;
  const auto module = TRY(parseForNvptx(llvmIr, context, stageFileName));
  llvm::Function *kernel = module->getFunction(options.signature.entry);
  if (!kernel || kernel->isDeclaration())
    return fail(ErrorKind::Unsupported, "the stage does not define the kernel @{}",
                options.signature.entry);
  zeroPadding(*module);
  undefineMaskedLanes(*module);
  removeBarriers(*module);
  lowerRequirementCalls(*module);
  return bundleLlvmKernel(*kernel, options);
}

} // namespace irscope::triton
