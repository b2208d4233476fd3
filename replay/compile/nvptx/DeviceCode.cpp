#include "replay/compile/nvptx/DeviceCode.h"

#include "replay/compile/instrument/Instrument.h"
#include "replay/compile/nvptx/Allocas.h"
#include "replay/compile/nvptx/Globals.h"
#include "replay/compile/nvptx/MathCalls.h"
#include "replay/run/ptx/Toolkit.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>

namespace irscope {
namespace {

constexpr std::string_view libdevicePrefix = "__nv_";

/// The names of the NVVM intrinsics that the module calls, and its inline assembly.
std::string targetSpecificText(llvm::Module &module) {
  std::string text;
  for (llvm::Function &function : module) {
    if (function.getName().starts_with("llvm.nvvm."))
      text += function.getName().str() + '\n';
    if (function.hasFnAttribute("nvvm.cluster_dim"))
      text += "nvvm.cluster_dim\n";
    for (llvm::Instruction &instruction : llvm::instructions(function))
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction); call && call->isInlineAsm())
        text += llvm::cast<llvm::InlineAsm>(call->getCalledOperand())->getAsmString().str() + '\n';
  }
  return text;
}

bool isLibdeviceCall(const llvm::Function &function) {
  return function.isDeclaration() && function.getName().starts_with(libdevicePrefix);
}

Result<void> linkLibdevice(llvm::Module &module) {
  if (llvm::none_of(module, isLibdeviceCall))
    return {};
  const auto path = findLibdevice();
  if (!path)
    return {};
  llvm::SMDiagnostic problem;
  auto libdevice = llvm::getLazyIRFileModule(path->string(), problem, module.getContext());
  if (!libdevice)
    return fail(ErrorKind::Environment, "cannot read {}: {}", path->string(),
                problem.getMessage().str());
  libdevice->setTargetTriple(module.getTargetTriple());
  libdevice->setDataLayout(module.getDataLayout());
  if (llvm::Linker::linkModules(module, std::move(libdevice), llvm::Linker::LinkOnlyNeeded))
    return fail(ErrorKind::Environment, "cannot link {}", path->string());
  return {};
}

/// Nothing links against the module, so all but its kernels may be dropped.
void exposeOnlyKernels(llvm::Module &module) {
  for (llvm::GlobalObject &object : module.global_objects()) {
    const auto *function = llvm::dyn_cast<llvm::Function>(&object);
    if (function && function->getCallingConv() == llvm::CallingConv::PTX_Kernel) {
      object.setName(ptxKernelName(object.getName()));
      object.setLinkage(llvm::GlobalValue::ExternalLinkage);
    } else if (!object.isDeclaration() && !object.hasAppendingLinkage()) {
      object.setLinkage(llvm::GlobalValue::InternalLinkage);
    }
    object.setComdat(nullptr);
  }
}

/// MLIR defines dynamic shared memory as an empty array, which PTX would take for a single byte.
void declareDynamicSharedMemory(llvm::Module &module) {
  constexpr unsigned sharedAddressSpace = 3;
  for (llvm::GlobalVariable &global : module.globals())
    if (global.getAddressSpace() == sharedAddressSpace && global.getValueType()->isEmptyTy()) {
      global.setInitializer(nullptr);
      global.setLinkage(llvm::GlobalValue::ExternalLinkage);
    }
}

/// The back end resolves the first, and the driver the others. Anything else would fail when the
/// module is loaded.
Result<void> checkCallees(const llvm::Module &module) {
  for (const llvm::Function &function : module) {
    llvm::StringRef name = function.getName();
    if (!function.isDeclaration() || function.use_empty() || function.isIntrinsic() ||
        isLibdeviceCall(function) ||
        llvm::is_contained<llvm::StringRef>(
            {"__nvvm_reflect", "vprintf", "__assertfail", "malloc", "free"}, name))
      continue;
    // convert-gpu-to-nvvm renames the functions that are only declared.
    name.consume_front("_mlir_ciface_");
    return fail(ErrorKind::Unsupported, "a kernel calls @{}, which the stage does not define",
                name.str());
  }
  return {};
}

} // namespace

std::string ptxKernelName(std::string_view name) {
  std::string legal = !name.empty() && llvm::isDigit(name.front()) ? "_" : "";
  for (const char c : name)
    legal += llvm::isAlnum(c) || c == '_' || c == '$' ? std::string(1, c) : "$" + llvm::toHex(c);
  return legal;
}

Result<std::string> compileDeviceCode(llvm::Module &module, std::string_view architecture,
                                      Instrumentation instrumentation) {
  exposeOnlyKernels(module);
  // What no kernel reaches must not raise the architecture.
  dropUnreachedGlobals(module);
  const Nvptx nvptx =
      TRY(Nvptx::create(TRY(chooseArchitecture(targetSpecificText(module), architecture))));
  const std::string sites = instrument(module, instrumentation, CodeSide::Device);
  pinUndefined(module, instrumentation);
  hoistAllocas(module);
  callMathLibrary(module, libdevicePrefix);
  TRY(linkLibdevice(module));
  exposeOnlyKernels(module);
  declareDynamicSharedMemory(module);
  dropUnreachedGlobals(module);
  TRY(checkCallees(module));
  return TRY(nvptx.emit(module)) + sites;
}

} // namespace irscope
