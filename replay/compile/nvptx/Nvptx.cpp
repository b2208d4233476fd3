#include "replay/compile/nvptx/Nvptx.h"

#include "replay/bundle/PtxLines.h"
#include "replay/compile/Locations.h"
#include "replay/compile/UsedPasses.h"
#include "replay/compile/nvptx/FastMath.h"
#include "replay/compile/nvptx/OddWidths.h"

#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/StructuralHash.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Support/CommandLine.h>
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
    // Otherwise an instruction that has no line takes that of the one before it.
    llvm::cl::getRegisteredOptions()["use-unknown-locations"]->addOccurrence(0, "", "Enable");
    std::string ignored;
    return llvm::TargetRegistry::lookupTarget(nvptxTriple(), ignored);
  }();
  return *target;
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

/// The back end leaves these to the optimizer's pipeline.
Result<void> lowerMatrixIntrinsics(llvm::Module &module, llvm::TargetMachine &machine) {
  if (llvm::none_of(module, [](auto &each) { return each.getName().starts_with("llvm.matrix."); }))
    return {};
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  llvm::Error error =
      llvm::unwrap(LLVMRunPasses(llvm::wrap(&module), "lower-matrix-intrinsics<minimal>",
                                 reinterpret_cast<LLVMTargetMachineRef>(&machine), options));
  LLVMDisposePassBuilderOptions(options);
  if (error)
    return fail(ErrorKind::Environment, "this LLVM cannot lower matrix intrinsics: {}",
                llvm::toString(std::move(error)));
  noteUsedPass("LowerMatrixIntrinsicsPass");
  return {};
}

/// Notes the pass before it, if that one has changed a function.
class ChangeWatcher final : public llvm::FunctionPass {
public:
  using Hashes = llvm::DenseMap<const llvm::Function *, llvm::stable_hash>;

  ChangeWatcher(const llvm::Pass &watched, Hashes &hashes)
      : FunctionPass(id), name_(watched.getPassName()), hashes_(hashes) {
    if (const llvm::PassInfo *info = watched.lookupPassInfo(watched.getPassID()))
      argument_ = info->getPassArgument();
  }

  const std::string &name() const { return name_; }
  const std::string &argument() const { return argument_; }

  void getAnalysisUsage(llvm::AnalysisUsage &usage) const override { usage.setPreservesAll(); }

  bool runOnFunction(llvm::Function &function) override {
    const llvm::stable_hash hash = llvm::StructuralHash(function, /*DetailedHash=*/true);
    if (std::exchange(hashes_[&function], hash) != hash) {
      noteUsedPass(name_);
      noteUsedPass(argument_);
    }
    return false;
  }

private:
  static inline char id = 0;
  std::string name_;
  std::string argument_;
  Hashes &hashes_;
};

/// The back end's pass manager has no instrumentation, so a watcher follows each pass on IR.
/// From instruction selection on, each pass counts as used.
class WatchedPasses final : public llvm::legacy::PassManager {
public:
  explicit WatchedPasses(const llvm::Module &module) {
    for (const llvm::Function &function : module)
      hashes_[&function] = llvm::StructuralHash(function, /*DetailedHash=*/true);
  }

  void add(llvm::Pass *pass) override {
    auto watcher = std::make_unique<ChangeWatcher>(*pass, hashes_);
    selected_ |= watcher->argument() == "nvptx-isel";
    const bool isWatched = !selected_ && !pass->getAsImmutablePass();
    if (selected_)
      noteUsedPass(watcher->argument().empty() ? watcher->name() : watcher->argument());
    PassManager::add(pass);
    if (isWatched)
      PassManager::add(watcher.release());
  }

private:
  ChangeWatcher::Hashes hashes_;
  bool selected_ = false;
};

} // namespace

Nvptx::Nvptx(llvm::TargetMachine *machine) : machine_(machine) {}

Result<Nvptx> Nvptx::create(std::string_view architecture) {
  const std::unique_ptr<llvm::MCSubtargetInfo> known(
      nvptxTarget().createMCSubtargetInfo(nvptxTriple(), "", ""));
  if (!known->isCPUStringValid(architecture))
    return fail(ErrorKind::BadInput, "unknown architecture `{}`: try one such as sm_80 or sm_90a",
                architecture);
  return Nvptx(nvptxTarget().createTargetMachine(
      nvptxTriple(), architecture, fmt::format("+ptx{}", newestPtxVersion), {}, std::nullopt,
      std::nullopt, llvm::CodeGenOptLevel::None));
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

Result<std::string> Nvptx::emit(llvm::Module &module) const {
  TRY(lowerMatrixIntrinsics(module, *machine_));
  dropFastMath(module);
  passOddWidthsAsWords(module);
  keepOnlyStageLines(module, stageFileName);
  std::string errors;
  llvm::SmallString<0> ptx;
  if (llvm::raw_string_ostream complaints(errors); !llvm::verifyModule(module, &complaints)) {
    llvm::raw_svector_ostream stream(ptx);
    WatchedPasses passes(module);
    machine_->addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile);
    module.getContext().setDiagnosticHandlerCallBack(collectErrors, &errors);
    passes.run(module);
    module.getContext().setDiagnosticHandlerCallBack(nullptr);
  }
  if (!errors.empty())
    return fail(ErrorKind::Unsupported, "LLVM cannot turn the stage into PTX: {}",
                errors.substr(0, errors.find('\n')));
  return withLowestVersion(withStageLines(ptx.str()));
}

} // namespace irscope
