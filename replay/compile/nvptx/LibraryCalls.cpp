#include "replay/compile/nvptx/LibraryCalls.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::Value;

/// How many arguments precede the `...` of a function of printf's family; else zero.
unsigned fixedArgumentsOf(const llvm::Function &function) {
  return llvm::StringSwitch<unsigned>(function.isDeclaration() ? function.getName() : "")
      .Case("printf", 1)
      .Cases({"fprintf", "sprintf", "__printf_chk"}, 2)
      .Cases({"snprintf", "__fprintf_chk"}, 3)
      .Case("__sprintf_chk", 4)
      .Case("__snprintf_chk", 5)
      .Default(0);
}

Value *pack(llvm::IRBuilder<> &builder, llvm::ArrayRef<Value *> values) {
  llvm::BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::Type *word = builder.getInt64Ty();
  Value *slots = llvm::IRBuilder<>(&entry, entry.begin())
                     .CreateAlloca(llvm::ArrayType::get(word, std::max<size_t>(values.size(), 1)));
  for (auto [index, value] : llvm::enumerate(values)) {
    Value *promoted = value;
    if (value->getType()->isIntegerTy())
      promoted = builder.CreateZExtOrTrunc(value, word);
    else if (value->getType()->isFloatingPointTy())
      promoted = builder.CreateFPCast(value, builder.getDoubleTy());
    builder.CreateStore(promoted, builder.CreateConstGEP1_64(word, slots, index));
  }
  return slots;
}

/// C calls a function without a prototype as a variadic one, which on a CPU comes to the same.
void adapt(llvm::CallInst &call, llvm::Function &callee) {
  const unsigned fixed = fixedArgumentsOf(callee);
  const bool packs = fixed > 0 && call.arg_size() >= fixed;
  const bool lacksPrototype =
      call.getFunctionType()->isVarArg() &&
      (!callee.isVarArg() || (callee.isDeclaration() && callee.arg_empty()));
  if (!packs && !lacksPrototype)
    return;
  llvm::IRBuilder<> builder(&call);
  llvm::SmallVector<Value *> arguments(call.args());
  if (packs) {
    Value *rest = pack(builder, llvm::ArrayRef(arguments).drop_front(fixed));
    arguments.resize(fixed);
    arguments.push_back(rest);
  }
  llvm::CallInst *adapted = builder.CreateCall(
      llvm::FunctionType::get(call.getType(),
                              llvm::map_to_vector(arguments, std::mem_fn(&Value::getType)), false),
      &callee, arguments);
  if (!packs)
    adapted->setAttributes(call.getAttributes());
  call.replaceAllUsesWith(adapted);
  call.eraseFromParent();
}

/// The back end would add an argument to each call of a function that is declared as variadic.
void declareAsCalled(llvm::Function &function) {
  for (const llvm::Use &use : function.uses()) {
    const auto *call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
    if (!call || !call->isCallee(&use) || call->getFunctionType()->isVarArg())
      continue;
    llvm::Function *declared = llvm::Function::Create(
        call->getFunctionType(), llvm::GlobalValue::ExternalLinkage, "", function.getParent());
    declared->addFnAttrs(
        llvm::AttrBuilder(function.getContext(), function.getAttributes().getFnAttrs()));
    declared->takeName(&function);
    function.replaceAllUsesWith(declared);
    function.eraseFromParent();
    return;
  }
}

/// The runner takes any pointer but null for one of the two.
void defineStreams(llvm::Module &module) {
  llvm::IRBuilder<> builder(module.getContext());
  uint64_t handle = 0;
  for (const char *name : {"stdout", "stderr", "__stdoutp", "__stderrp"}) {
    llvm::GlobalVariable *stream = module.getGlobalVariable(name);
    if (stream && stream->isDeclaration() && stream->getValueType()->isPointerTy())
      stream->setInitializer(
          llvm::ConstantExpr::getIntToPtr(builder.getInt64(++handle), stream->getValueType()));
  }
}

} // namespace

void adaptLibraryCalls(llvm::Module &module) {
  defineStreams(module);
  // To the runner this is CUDA's function, which takes no `va_list`.
  if (llvm::Function *taken = module.getFunction("vprintf"))
    taken->setName("vprintf_with_va_list");
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction))
        if (auto *callee = llvm::dyn_cast<llvm::Function>(call->getCalledOperand()))
          adapt(*call, *callee);
  for (llvm::Function &function : llvm::make_early_inc_range(module))
    if (function.isDeclaration() && function.isVarArg() && !function.isIntrinsic())
      declareAsCalled(function);
}

} // namespace irscope
