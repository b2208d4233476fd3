#include "replay/compile/nvptx/Retargeting.h"

#include "core/support/Text.h"
#include "replay/compile/Locations.h"
#include "replay/compile/nvptx/NewerSyntax.h"
#include "replay/compile/nvptx/Nvptx.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/SourceMgr.h>

namespace irscope {
namespace {

/// A dump of one function names no target, but still shows whose it is.
bool isForAmd(const llvm::Function &function) {
  return function.getName().starts_with("llvm.amdgcn.") ||
         function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
}

Result<void> checkTarget(const llvm::Module &module) {
  const llvm::Triple &triple = module.getTargetTriple();
  const bool isAmd = triple.isAMDGPU() || llvm::any_of(module, isForAmd);
  if (isAmd || triple.isSPIROrSPIRV())
    return fail(ErrorKind::Unsupported, "the stage targets {}, and a replay runs NVIDIA's PTX",
                isAmd ? "an AMD GPU" : "SPIR-V");

  const llvm::DataLayout &own = module.getDataLayout();
  const llvm::DataLayout ours(Nvptx::dataLayout());
  if (own.getPointerSizeInBits() != 64 || own.isBigEndian())
    return fail(ErrorKind::Unsupported,
                "the stage targets {}, and a replay needs 64-bit pointers and little-endian data",
                triple.str());
  if (!triple.isNVPTX())
    for (llvm::StructType *type : module.getIdentifiedStructTypes())
      if (type->isSized() && !type->isScalableTy() &&
          own.getStructLayout(type)->getMemberOffsets() !=
              ours.getStructLayout(type)->getMemberOffsets())
        return fail(ErrorKind::Unsupported, "{} lays out %{} in another way than PTX does",
                    triple.str(), type->getName().str());
  return {};
}

/// A stage from within the back end has had its by-value parameters lowered. Lowering them a second
/// time would read parameter space at a generic address, so the first is undone.
void unwrapParameters(llvm::Module &module) {
  for (llvm::Function &wrap : module) {
    if (!wrap.getName().starts_with("llvm.nvvm.internal.addrspace.wrap"))
      continue;
    for (llvm::User *user : llvm::make_early_inc_range(wrap.users())) {
      auto *call = llvm::cast<llvm::CallInst>(user);
      llvm::Value *parameter = call->getArgOperand(0);
      for (llvm::User *back : llvm::make_early_inc_range(call->users()))
        if (llvm::isa<llvm::AddrSpaceCastInst>(back) && back->getType() == parameter->getType()) {
          back->replaceAllUsesWith(parameter);
          llvm::cast<llvm::Instruction>(back)->eraseFromParent();
        }
      if (!call->use_empty())
        call->replaceAllUsesWith(
            new llvm::AddrSpaceCastInst(parameter, call->getType(), "", call->getIterator()));
      call->eraseFromParent();
    }
  }
}

/// Without a `stageFile`, the debug information stays.
Result<std::unique_ptr<llvm::Module>> parse(std::string_view text, llvm::LLVMContext &context,
                                            std::optional<std::string_view> stageFile) {
  // The parser works out the alignments that the text leaves open, so it needs a layout.
  const llvm::ParserCallbacks callbacks([](llvm::StringRef /*triple*/, llvm::StringRef layout) {
    return layout.empty() ? std::optional(Nvptx::dataLayout()) : std::nullopt;
  });
  // The copy ends in the zero byte that the lexer relies on.
  llvm::SMDiagnostic problem;
  const auto read = [&](const std::string &copy) {
    llvm::AsmParserContext places;
    auto parsed = llvm::parseIR(llvm::MemoryBufferRef(copy, "stage"), problem, context, callbacks,
                                stageFile == "" ? &places : nullptr);
    if (parsed && stageFile == "")
      takeLinesFromText(*parsed, copy, places);
    else if (parsed && stageFile)
      keepOnlyStageLines(*parsed, *stageFile);
    return parsed;
  };
  auto module = read(std::string(text));
  if (!module)
    module = read(respellNewerLlvm(text));
  if (!module)
    return fail(ErrorKind::Unsupported, "the stage is not valid LLVM IR {}: {}, at `{:.120}`",
                LLVM_VERSION_MAJOR, problem.getMessage().str(), trim(problem.getLineContents()));
  std::string complaint;
  bool brokenDebugInfo = false;
  if (llvm::raw_string_ostream stream(complaint);
      llvm::verifyModule(*module, &stream, &brokenDebugInfo))
    return fail(ErrorKind::Unsupported, "LLVM's verifier rejects the stage: {:.300}",
                trim(complaint));
  TRY(checkTarget(*module));
  Nvptx::retarget(*module);
  unwrapParameters(*module);
  return module;
}

} // namespace

Result<std::unique_ptr<llvm::Module>>
parseForNvptx(std::string_view text, llvm::LLVMContext &context, std::string_view stageFile) {
  return parse(text, context, stageFile);
}

Result<std::unique_ptr<llvm::Module>> parseWithDebugInfo(std::string_view text,
                                                         llvm::LLVMContext &context) {
  return parse(text, context, std::nullopt);
}

} // namespace irscope
