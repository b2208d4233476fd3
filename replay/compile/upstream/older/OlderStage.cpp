#include "replay/compile/upstream/older/OlderStage.h"

#include "replay/bundle/PtxLines.h"
#include "replay/compile/nvptx/Allocas.h"
#include "replay/compile/nvptx/CpuFunction.h"
#include "replay/compile/nvptx/DeviceCode.h"
#include "replay/compile/nvptx/KernelModules.h"
#include "replay/compile/nvptx/LlvmEntries.h"
#include "replay/compile/nvptx/Retargeting.h"
#include "replay/compile/upstream/older/GenericText.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <set>

namespace irscope::older {
namespace {

/// Old launches do not tell the runner how many parameters they pass, but their table shows it.
bool launchesFit(const llvm::Module &host, const std::set<uint64_t> &parameterCounts) {
  constexpr unsigned tableOperand = 9;
  const llvm::Function *launch = host.getFunction("mgpuLaunchKernel");
  return !launch || llvm::all_of(launch->users(), [&](const llvm::User *call) {
    const auto *table = call->getNumOperands() > tableOperand
                            ? llvm::dyn_cast<llvm::AllocaInst>(call->getOperand(tableOperand))
                            : nullptr;
    const auto *count = table ? llvm::dyn_cast<llvm::ConstantInt>(table->getArraySize()) : nullptr;
    return !count || parameterCounts.contains(count->getZExtValue());
  });
}

llvm::Function *definitionOf(const llvm::Module &module, const std::string &name) {
  llvm::Function *function = module.getFunction(name);
  return function && !function->isDeclaration() ? function : nullptr;
}

bool isKernel(const llvm::Function *function) {
  return function && function->getCallingConv() == llvm::CallingConv::PTX_Kernel;
}

Result<std::unique_ptr<llvm::Module>> translate(const Tools &tools, std::string_view text,
                                                bool barePointers, llvm::LLVMContext &context) {
  auto module =
      TRY(parseForNvptx(TRY(tools.translate(text, barePointers)), context, stageFileName));
  dissolveDescriptors(*module);
  return module;
}

/// An older release lowers these itself, which erases their undefined behaviour.
Result<void> checkInstrumentable(const Tools &tools) {
  for (const std::string_view dialect :
       {"affine", "linalg", "memref", "scf", "tensor", "tosa", "vector"})
    if (tools.stage().find(fmt::format("\"{}.", dialect)) != std::string::npos)
      return fail(ErrorKind::Unsupported,
                  "irscope cannot check the `{}` operations of MLIR {} for undefined behaviour",
                  dialect, tools.version());
  return {};
}

} // namespace

Result<Bundle> compile(const Tools &tools, const CompileOptions &options) {
  if (options.instrumentation == Instrumentation::Source)
    TRY(checkInstrumentable(tools));
  const std::string &name = options.signature.entry;
  const SplitModule split = TRY(splitModule(TRY(tools.lowerKernels()), tools.version()));
  llvm::LLVMContext context;
  Bundle bundle = startHostBundle(options);
  std::set<uint64_t> parameterCounts;
  for (const GpuModuleText &gpuModule : split.gpuModules) {
    const auto module = TRY(translate(tools, gpuModule.contents, false, context));
    if (llvm::Function *entry = definitionOf(*module, name); isKernel(entry))
      return bundleLlvmKernel(*entry, options);
    const std::string ptx =
        TRY(compileDeviceCode(*module, options.architecture, options.instrumentation));
    for (const KernelInterface &kernel :
         TRY(addKernelModule(bundle, {gpuModule.name, ptx}, options.architecture)).kernels)
      parameterCounts.insert(kernel.parameterBytes.size());
  }

  for (const bool barePointers : {false, true}) {
    const auto host = TRY(translate(tools, split.host, barePointers, context));
    llvm::Function *entry = definitionOf(*host, name);
    if (!entry)
      return fail(ErrorKind::Unsupported, "the stage does not define @{}", name);
    if (isKernel(entry))
      return bundleLlvmKernel(*entry, options);
    if (launchesFit(*host, parameterCounts)) {
      TRY(compileHostFunction(*entry, Pointers::Unknown, bundle));
      return bundle;
    }
  }
  return fail(ErrorKind::Unsupported,
              "a launch does not pass the parameters that its kernel takes");
}

} // namespace irscope::older
