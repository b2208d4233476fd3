#include "replay/compile/nvptx/HostCode.h"

#include "replay/compile/instrument/Instrument.h"
#include "replay/compile/nvptx/Allocas.h"
#include "replay/compile/nvptx/Divisions.h"
#include "replay/compile/nvptx/GlobalExports.h"
#include "replay/compile/nvptx/Globals.h"
#include "replay/compile/nvptx/HostMain.h"
#include "replay/compile/nvptx/LibraryCalls.h"
#include "replay/compile/nvptx/MathCalls.h"
#include "replay/compile/nvptx/Nvptx.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <cstring>

namespace irscope {
namespace {

using llvm::dyn_cast;
using llvm::isa;

/// PTX spells a byte in up to five characters.
constexpr uint64_t largestInlineConstantBytes = 1024;

/// The prefix keeps the stage's names apart from PTX's own and from those that the runner serves.
void internalize(llvm::Module &module) {
  for (llvm::GlobalObject &object : module.global_objects()) {
    if (object.isDeclaration() || object.hasAppendingLinkage())
      continue;
    object.setName(std::string(hostPrefix) + object.getName().str());
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
    object.setSection("");
    object.setComdat(nullptr);
  }
}

/// Host code has one thread.
void dropThreadLocality(llvm::Module &module) {
  for (llvm::GlobalVariable &global : module.globals())
    global.setThreadLocal(false);
  for (llvm::Function &function : module)
    if (function.getIntrinsicID() == llvm::Intrinsic::threadlocal_address)
      for (llvm::User *call : llvm::make_early_inc_range(function.users())) {
        call->replaceAllUsesWith(call->getOperand(0));
        llvm::cast<llvm::Instruction>(call)->eraseFromParent();
      }
}

/// The back end would expand these intrinsics into loops over single bytes.
void callMemoryFunctions(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      auto *intrinsic = dyn_cast<llvm::MemIntrinsic>(&instruction);
      if (!intrinsic)
        continue;
      llvm::IRBuilder<> builder(intrinsic);
      llvm::Type *pointer = builder.getPtrTy();
      const bool fills = isa<llvm::MemSetInst>(intrinsic);
      const char *copy = isa<llvm::MemMoveInst>(intrinsic) ? "memmove" : "memcpy";
      llvm::Value *source = fills
                                ? builder.CreateZExt(intrinsic->getOperand(1), builder.getInt32Ty())
                                : builder.CreateAddrSpaceCast(intrinsic->getOperand(1), pointer);
      builder.CreateCall(module.getOrInsertFunction(fills ? "memset" : copy, pointer, pointer,
                                                    source->getType(), builder.getInt64Ty()),
                         {builder.CreateAddrSpaceCast(intrinsic->getRawDest(), pointer), source,
                          builder.CreateZExt(intrinsic->getLength(), builder.getInt64Ty())});
      intrinsic->eraseFromParent();
    }
}

/// Writes arrays of numbers into zeroed memory; gives false for anything else.
bool serialize(const llvm::Constant &value, const llvm::DataLayout &layout, std::byte *out) {
  if (value.isNullValue() || isa<llvm::UndefValue>(value))
    return true;
  if (const auto *data = dyn_cast<llvm::ConstantDataSequential>(&value)) {
    std::memcpy(out, data->getRawDataValues().data(), data->getRawDataValues().size());
    return true;
  }
  if (const auto *number = dyn_cast<llvm::ConstantInt>(&value)) {
    std::memcpy(out, number->getValue().getRawData(), layout.getTypeStoreSize(value.getType()));
    return value.getType()->isIntegerTy();
  }
  if (!isa<llvm::ConstantArray>(value))
    return false;
  const uint64_t stride = layout.getTypeAllocSize(value.getType()->getArrayElementType());
  return llvm::all_of(value.operands(), [&](const llvm::Use &element) {
    return serialize(*llvm::cast<llvm::Constant>(element), layout,
                     out + element.getOperandNo() * stride);
  });
}

Result<std::vector<Constant>> extractLargeConstants(llvm::Module &module) {
  std::vector<Constant> constants;
  for (llvm::GlobalVariable &global : module.globals()) {
    if (global.isDeclaration())
      return fail(ErrorKind::Unsupported, "the stage does not give the contents of the global @{}",
                  global.getName().str());
    const llvm::Constant &contents = *global.getInitializer();
    const uint64_t size = module.getDataLayout().getTypeAllocSize(contents.getType());
    if (size <= largestInlineConstantBytes || contents.isNullValue() ||
        isa<llvm::UndefValue>(contents))
      continue;
    std::vector<std::byte> bytes(size);
    if (!serialize(contents, module.getDataLayout(), bytes.data()))
      continue;
    global.setName(fmt::format("irscope_constant_{}", constants.size()));
    global.setInitializer(nullptr);
    global.setLinkage(llvm::GlobalValue::ExternalLinkage);
    constants.push_back({global.getName().str(), std::move(bytes)});
  }
  return constants;
}

} // namespace

Result<void> compileHostCode(llvm::Function &entry, const CallPlan &plan, Bundle &bundle,
                             Pointers pointers) {
  const Nvptx nvptx = TRY(Nvptx::create(baseArchitecture));
  llvm::Module &module = *entry.getParent();
  if (bundle.modules.empty())
    bundle.architecture = architectureNumber(baseArchitecture);
  dropThreadLocality(module);
  ExportedGlobals exported(entry, bundle);
  internalize(module);
  TRY(addHostMain(entry, bundle.signature, plan));
  exported.watchAndDropUnreached();
  if (module.getFunction("llvm.coro.begin"))
    return fail(ErrorKind::Unsupported, "the host code has coroutines, which only LLVM's optimizer "
                                        "can split into functions");
  const std::string sites = instrument(module, bundle.instrumentation, CodeSide::Host);
  mergeRelativeTables(module);
  adaptLibraryCalls(module);
  observeDeclaredCalls(module, pointers, bundle);
  if (pointers == Pointers::Plain && exported.includeStructures())
    llvm::for_each(module, zeroUndefined);
  pinUndefined(module, bundle.instrumentation);
  placeHostAllocas(module);
  callMathLibrary(module, "");
  callMemoryFunctions(module);
  pinDivisions(module);
  std::vector<Constant> constants = TRY(extractLargeConstants(module));
  std::ranges::move(constants, std::back_inserter(bundle.constants));
  bundle.hostPtx = TRY(nvptx.emit(module)) + sites;
  return {};
}

} // namespace irscope
