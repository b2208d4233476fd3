#include "replay/compile/llvm/LlvmFrontEnd.h"

#include "replay/compile/LineStarts.h"
#include "replay/compile/nvptx/CpuFunction.h"
#include "replay/compile/nvptx/LlvmEntries.h"
#include "replay/compile/nvptx/Retargeting.h"
#include "replay/compile/probes/LlvmProbes.h"

#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::Function;

bool recognizes(std::string_view stage) {
  return someLineStartsWith(stage, {"define ", "declare ", "target triple", "; ModuleID"});
}

bool isMarkedKernel(const Function &function) {
  return function.getCallingConv() == llvm::CallingConv::PTX_Kernel;
}

/// Some producers mark their kernels only after the last pass, so the intrinsics count too.
bool isDeviceCode(const llvm::Module &module) {
  return llvm::any_of(module, [](const Function &function) {
    return isMarkedKernel(function) || function.getName().starts_with("llvm.nvvm.");
  });
}

bool isUncalled(const Function &function) {
  return llvm::all_of(function.users(), [&](const llvm::User *user) {
    const auto *instruction = llvm::dyn_cast<llvm::Instruction>(user);
    return instruction && instruction->getFunction() == &function;
  });
}

bool isMain(const Function &function) {
  return function.getName() == "main";
}

/// The first of these tests that some function passes picks the entries. Inlining leaves functions
/// uncalled, so `main` comes before them.
std::vector<const Function *> outermostOf(std::vector<const Function *> functions) {
  using Test = bool (*)(const Function &);
  const Test isExported = [](const Function &f) { return f.hasExternalLinkage() && isUncalled(f); };
  for (const Test test : {isMarkedKernel, isMain, isExported, isUncalled})
    if (llvm::any_of(llvm::make_pointee_range(functions), test)) {
      std::erase_if(functions, [&](const Function *function) { return !test(*function); });
      break;
    }
  return functions;
}

Result<Signature> signatureOfHostFunction(const Function &function) {
  Signature signature = TRY(typeOfHostFunction(function)).signatureNamed(function.getName().str());
  // An empty command line: no arguments, and lists that end at once.
  if (isMain(function))
    for (Parameter &argument : signature.arguments)
      argument.suggestedValue = argument.kind == ParameterKind::Pointer ? "1xi64=0" : "0";
  return signature;
}

Result<std::vector<Signature>> listEntries(std::string_view stage, bool inner) {
  llvm::LLVMContext context;
  const auto module = TRY(parseWithDebugInfo(stage, context));
  const bool onDevice = isDeviceCode(*module);
  std::vector<const Function *> functions;
  for (const Function &function : *module)
    if (!function.isDeclaration())
      functions.push_back(&function);
  if (functions.empty())
    return fail(ErrorKind::Unsupported, "the stage defines no function");

  std::vector<Candidate> candidates;
  for (const Function *function : inner && !onDevice ? functions : outermostOf(functions))
    candidates.push_back({function->getName().str(), onDevice
                                                         ? signatureOfKernel(*function)
                                                         : signatureOfHostFunction(*function)});
  return signaturesOf(candidates);
}

Result<Bundle> compile(std::string_view stage, const CompileOptions &options) {
  llvm::LLVMContext context;
  const auto module = TRY(parseForNvptx(stage, context));
  Function *entry = module->getFunction(options.signature.entry);
  if (!entry || entry->isDeclaration())
    return fail(ErrorKind::Unsupported, "the stage does not define @{}", options.signature.entry);
  addProbes(*module);
  if (isDeviceCode(*module))
    return bundleLlvmKernel(*entry, options);
  Bundle bundle = startHostBundle(options);
  TRY(compileHostFunction(*entry, Pointers::Plain, bundle));
  return bundle;
}

} // namespace

const FrontEnd llvmFrontEnd{
    recognizes, [](std::string_view stage) { return listEntries(stage, false); }, compile,
    [](std::string_view stage) { return listEntries(stage, true); }};

} // namespace irscope
