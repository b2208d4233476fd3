#include "replay/compile/llvm/LlvmText.h"

#include "core/Text.h"
#include "replay/compile/nvptx/Nvptx.h"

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

} // namespace

Result<std::unique_ptr<llvm::Module>> parseForNvptx(std::string_view text,
                                                    llvm::LLVMContext &context) {
  // The parser works out the alignments that the text leaves open, so it needs a layout.
  const llvm::ParserCallbacks callbacks([](llvm::StringRef /*triple*/, llvm::StringRef layout) {
    return layout.empty() ? std::optional(Nvptx::dataLayout()) : std::nullopt;
  });
  // The copy ends in the zero byte that the lexer relies on.
  const std::string copy(text);
  llvm::SMDiagnostic problem;
  auto module = llvm::parseIR(llvm::MemoryBufferRef(copy, "stage"), problem, context, callbacks);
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
  return module;
}

} // namespace irscope
