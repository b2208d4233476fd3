#include "replay/compile/nvptx/CpuFunction.h"

#include "replay/compile/nvptx/HostCode.h"
#include "replay/compile/nvptx/LlvmEntries.h"
#include "replay/compile/probes/LlvmProbes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

namespace irscope {
namespace {

void dropPlatformDetails(llvm::Module &module) {
  for (llvm::GlobalAlias &alias : llvm::make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }
  for (llvm::Function &function : module)
    for (const auto protector : {llvm::Attribute::StackProtect, llvm::Attribute::StackProtectStrong,
                                 llvm::Attribute::StackProtectReq})
      function.removeFnAttr(protector);
}

void dropUnwinding(llvm::Function &function) {
  for (llvm::BasicBlock &block : function)
    if (auto *invoke = llvm::dyn_cast<llvm::InvokeInst>(block.getTerminator()))
      llvm::changeToCall(invoke);
  llvm::EliminateUnreachableBlocks(function);
  function.setPersonalityFn(nullptr);
}

/// Why host code cannot make this call; empty where it can.
std::string_view obstacleIn(const llvm::CallBase &call) {
  if (call.isInlineAsm() && !isProbeInstruction(call))
    return "has inline assembly for a CPU";
  const llvm::StringRef callee = call.getCalledOperand()->getName();
  if (callee.starts_with("llvm.va_start"))
    return "reads variable arguments in the way of its own platform";
  if (callee.starts_with("__cuda") || callee == "cudaLaunchKernel")
    return "calls the CUDA runtime: it is the host side of a CUDA compile, and the kernels are in "
           "the device side (--cuda-device-only)";
  return {};
}

Result<void> checkCalls(const llvm::Function &function,
                        llvm::DenseSet<const llvm::Function *> &seen) {
  if (!seen.insert(&function).second)
    return {};
  for (const llvm::Instruction &instruction : llvm::instructions(function)) {
    if (const auto *call = llvm::dyn_cast<llvm::CallBase>(&instruction))
      if (const std::string_view obstacle = obstacleIn(*call); !obstacle.empty())
        return fail(ErrorKind::Unsupported, "@{} {}", function.getName().str(), obstacle);
    for (const llvm::Value *operand : instruction.operand_values())
      if (const auto *callee = llvm::dyn_cast<llvm::Function>(operand))
        TRY(checkCalls(*callee, seen));
  }
  return {};
}

} // namespace

Result<void> compileHostFunction(llvm::Function &entry, Pointers pointers, Bundle &bundle) {
  llvm::Module &module = *entry.getParent();
  const CallPlan plan = TRY(planCall(bundle.signature, TRY(typeOfHostFunction(entry))));
  llvm::append_range(bundle.warnings, plan.warnings);
  dropPlatformDetails(module);
  llvm::DenseSet<const llvm::Function *> seen;
  TRY(checkCalls(entry, seen));
  // PTX cannot unwind, so a throw ends the replay as a call that the runner does not serve.
  for (llvm::Function &function : module)
    if (function.hasPersonalityFn())
      dropUnwinding(function);
  return compileHostCode(entry, plan, bundle, pointers);
}

} // namespace irscope
