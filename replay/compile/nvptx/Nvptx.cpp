#include "replay/compile/nvptx/Nvptx.h"

#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Target/TargetMachine.h>

namespace irscope {
namespace {

llvm::Triple nvptxTriple() {
  return llvm::Triple(std::string(Nvptx::triple));
}

const llvm::Target &nvptxTarget() {
  static const llvm::Target *const target = [] {
    LLVMInitializeNVPTXTargetInfo();
    LLVMInitializeNVPTXTarget();
    LLVMInitializeNVPTXTargetMC();
    LLVMInitializeNVPTXAsmPrinter();
    // That pass pads three aligned loads to four, which may read what the stage does not own.
    const char *const options[] = {"irscope", "-disable-nvptx-load-store-vectorizer"};
    LLVMParseCommandLineOptions(std::size(options), options, "");
    std::string ignored;
    return llvm::TargetRegistry::lookupTarget(nvptxTriple(), ignored);
  }();
  return *target;
}

/// PTX 8.0 loads on every CUDA 12 driver. Newer architectures get the first version that has them.
const char *ptxVersionFor(std::string_view architecture) {
  const int number = architectureNumber(architecture);
  return number <= 90 && number != 88 ? "+ptx80" : "";
}

/// Without a handler, LLVM prints an error and ends the process.
void collectErrors(const llvm::DiagnosticInfo *diagnostic, void *errors) {
  if (diagnostic->getSeverity() != llvm::DS_Error)
    return;
  llvm::raw_string_ostream stream(*static_cast<std::string *>(errors));
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
  stream << '\n';
}

} // namespace

int architectureNumber(std::string_view architecture) {
  llvm::StringRef digits = architecture;
  int number = 0;
  return digits.consume_front("sm_") && !digits.consumeInteger(10, number) ? number : 0;
}

Nvptx::Nvptx(llvm::TargetMachine *machine) : machine_(machine) {}

Result<Nvptx> Nvptx::create(std::string_view architecture, Optimization optimization) {
  const std::unique_ptr<llvm::MCSubtargetInfo> known(
      nvptxTarget().createMCSubtargetInfo(nvptxTriple(), "", ""));
  if (!known->isCPUStringValid(architecture))
    return fail(ErrorKind::BadInput, "unknown architecture `{}`: try one such as sm_80 or sm_90a",
                architecture);
  return Nvptx(nvptxTarget().createTargetMachine(
      nvptxTriple(), architecture, ptxVersionFor(architecture), {}, std::nullopt, std::nullopt,
      optimization == Optimization::Full ? llvm::CodeGenOptLevel::Default
                                         : llvm::CodeGenOptLevel::None));
}

std::string Nvptx::dataLayout() {
  return nvptxTriple().computeDataLayout();
}

void Nvptx::retarget(llvm::Module &module) {
  module.setTargetTriple(nvptxTriple());
  module.setDataLayout(dataLayout());
  for (llvm::Function &function : module)
    for (const char *attribute : {"target-cpu", "target-features", "tune-cpu"})
      function.removeFnAttr(attribute);
  // They would keep alive what the entry does not reach.
  for (const char *name : {"llvm.used", "llvm.compiler.used"})
    if (llvm::GlobalVariable *list = module.getGlobalVariable(name))
      list->eraseFromParent();
}

Result<void> Nvptx::run(llvm::Module &module, const char *passes) const {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  llvm::Error error =
      llvm::unwrap(LLVMRunPasses(llvm::wrap(&module), passes,
                                 reinterpret_cast<LLVMTargetMachineRef>(machine_.get()), options));
  LLVMDisposePassBuilderOptions(options);
  if (error)
    return fail(ErrorKind::Environment, "this LLVM cannot run `{}`: {}", passes,
                llvm::toString(std::move(error)));
  return {};
}

Result<std::string> Nvptx::emit(llvm::Module &module) const {
  std::string errors;
  llvm::SmallString<0> ptx;
  if (llvm::raw_string_ostream complaints(errors); !llvm::verifyModule(module, &complaints)) {
    llvm::raw_svector_ostream stream(ptx);
    llvm::legacy::PassManager passes;
    machine_->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
    module.getContext().setDiagnosticHandlerCallBack(collectErrors, &errors);
    passes.run(module);
    module.getContext().setDiagnosticHandlerCallBack(nullptr);
  }
  if (!errors.empty())
    return fail(ErrorKind::Unsupported, "LLVM cannot turn the stage into PTX: {}",
                errors.substr(0, errors.find('\n')));
  return std::string(ptx);
}

} // namespace irscope
