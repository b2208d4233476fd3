#include "replay/compile/nvptx/ObservedCalls.h"

#include "replay/bundle/ExportedGlobals.h"
#include "replay/bundle/ObservedFunction.h"
#include "replay/compile/ElementTypes.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include <dlfcn.h>

namespace irscope {
namespace {

using llvm::dyn_cast;

std::optional<Parameter> describe(const llvm::CallInst &call, unsigned index, Pointers pointers) {
  const llvm::Type *type = call.getArgOperand(index)->getType();
  if (!type->isPointerTy()) {
    const std::optional<ElementType> element = elementTypeOf(*type);
    return element ? std::optional(Parameter{.type = element}) : std::nullopt;
  }
  // A result that comes back through memory is one that the program needs.
  if (pointers == Pointers::Unknown || call.isByValArgument(index) ||
      call.paramHasAttr(index, llvm::Attribute::StructRet))
    return std::nullopt;
  return Parameter{.kind = ParameterKind::Pointer};
}

std::optional<Signature> signatureOf(const llvm::Function &function, Pointers pointers) {
  std::optional<Signature> agreed;
  for (const llvm::Use &use : function.uses()) {
    // A pass may add or remove calls that cannot write memory.
    const auto *call = dyn_cast<llvm::CallInst>(use.getUser());
    if (!call || !call->isCallee(&use) || !call->use_empty() || call->doesNotReturn() ||
        call->onlyReadsMemory() || call->getFunctionType()->isVarArg())
      return std::nullopt;
    llvm::StringRef name = function.getName();
    name.consume_front(cInterfacePrefix);
    Signature signature{.entry = name.str()};
    for (const unsigned index : llvm::seq(call->arg_size())) {
      const std::optional<Parameter> argument = describe(*call, index, pointers);
      if (!argument)
        return std::nullopt;
      signature.arguments.push_back(*argument);
    }
    if (agreed && signature != *agreed)
      return std::nullopt;
    agreed = std::move(signature);
  }
  return agreed;
}

void zero(llvm::AllocaInst &alloca, llvm::Instruction &after) {
  llvm::IRBuilder<> builder(after.getNextNode());
  const uint64_t stride = alloca.getDataLayout().getTypeAllocSize(alloca.getAllocatedType());
  llvm::Value *count = builder.CreateZExtOrTrunc(alloca.getArraySize(), builder.getInt64Ty());
  builder.CreateMemSet(&alloca, builder.getInt8(0),
                       builder.CreateMul(count, builder.getInt64(stride)), alloca.getAlign());
}

} // namespace

void zeroUndefined(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    for (llvm::Use &operand : instruction.operands())
      if (llvm::isa<llvm::UndefValue>(operand))
        operand.set(llvm::Constant::getNullValue(operand->getType()));
    const auto *mark = dyn_cast<llvm::LifetimeIntrinsic>(&instruction);
    const bool starts = mark && mark->getIntrinsicID() == llvm::Intrinsic::lifetime_start;
    if (auto *alloca = dyn_cast<llvm::AllocaInst>(starts ? mark->getArgOperand(0) : &instruction))
      zero(*alloca, instruction);
  }
}

bool isLibraryFunction(std::string_view name) {
  constexpr llvm::StringLiteral starts[] = {
      "_",    "MPI_", "cblas_", "cuda", "cublas",      "iree_",        "llvm.",
      "mgpu", "mlir", "nvtx",   "omp_", "printMemref", "verifyMemRef", "vprintf"};
  llvm::StringRef plain = name;
  plain.consume_front(cInterfacePrefix);
  // A C++ function is the program's own unless it is in `std` or is an allocation function.
  if (plain.consume_front("_Z"))
    return plain.ltrim("NK").starts_with("S") || plain.starts_with("n") || plain.starts_with("d");
  return llvm::any_of(starts, [&](llvm::StringRef start) { return plain.starts_with(start); }) ||
         dlsym(RTLD_DEFAULT, plain.str().c_str()) != nullptr;
}

void observeDeclaredCalls(llvm::Module &module, Pointers pointers, Bundle &bundle) {
  bool recordsMemory = false;
  for (const llvm::Function &function : module) {
    if (!function.isDeclaration() || isLibraryFunction(function.getName()) ||
        function.getName() == llvm::StringRef(watchGlobalName) ||
        std::ranges::count(bundle.constants, observationNameOf(function.getName()),
                           &Constant::name) > 0)
      continue;
    if (const std::optional<Signature> signature = signatureOf(function, pointers)) {
      bundle.constants.push_back(describeObserved(function.getName(), *signature));
      recordsMemory |=
          std::ranges::count(signature->arguments, ParameterKind::Pointer, &Parameter::kind) > 0;
    }
  }
  if (recordsMemory)
    llvm::for_each(module, zeroUndefined);
}

} // namespace irscope
