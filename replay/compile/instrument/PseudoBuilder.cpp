#include "replay/compile/instrument/PseudoBuilder.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InlineAsm.h>

namespace irscope {
namespace {

using llvm::Constant;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::Type;
using llvm::Value;

/// The type of the register that holds it.
Type *registerTypeOf(Type *type) {
  if (type->isPointerTy() || type->isIntegerTy(1))
    return type;
  return Type::getIntNTy(type->getContext(),
                         std::max<uint64_t>(16, llvm::PowerOf2Ceil(type->getIntegerBitWidth())));
}

std::string constraintOf(const Type *type) {
  if (type->isIntegerTy(1))
    return "b";
  if (type->isIntegerTy(16))
    return "h";
  return type->isIntegerTy(32) ? "r" : "l";
}

} // namespace

PseudoBuilder::PseudoBuilder(llvm::LLVMContext &context)
    : IRBuilder(context, llvm::ConstantFolder(),
                llvm::IRBuilderCallbackInserter([this](Instruction *added) {
                  added_.push_back(added);
                  if (llvm::isa<llvm::CallInst>(added))
                    lastCall_ = added;
                })) {}

bool PseudoBuilder::isZero(const Value *value) {
  const auto *constant = dyn_cast<Constant>(value);
  return constant && constant->isNullValue();
}

bool PseudoBuilder::isOnes(const Value *value) {
  const auto *constant = dyn_cast<Constant>(value);
  return constant && constant->isAllOnesValue();
}

Value *PseudoBuilder::bitOr(Value *a, Value *b) {
  if (isZero(a) || isOnes(b) || a == b)
    return b;
  return isZero(b) || isOnes(a) ? a : CreateOr(a, b);
}

Value *PseudoBuilder::bitAnd(Value *a, Value *b) {
  if (isOnes(a) || isZero(b) || a == b)
    return b;
  return isOnes(b) || isZero(a) ? a : CreateAnd(a, b);
}

Value *PseudoBuilder::choose(Value *condition, Value *a, Value *b) {
  if (isOnes(condition) || a == b)
    return a;
  return isZero(condition) ? b : CreateSelect(condition, a, b);
}

Value *PseudoBuilder::element(Value *value, unsigned index) {
  if (value->getType()->isVectorTy())
    value = CreateExtractElement(value, index);
  return llvm::isa<llvm::UndefValue>(value) ? Constant::getNullValue(value->getType()) : value;
}

llvm::SmallVector<Value *, 2> PseudoBuilder::pseudo(const llvm::Twine &mnemonic,
                                                    llvm::ArrayRef<Type *> results,
                                                    llvm::ArrayRef<Value *> operands,
                                                    bool atAddress) {
  llvm::SmallVector<std::string> words;
  llvm::SmallVector<std::string> constraints;
  const auto addRegister = [&](std::string constraint) {
    words.push_back(fmt::format("${}", constraints.size()));
    constraints.push_back(std::move(constraint));
  };
  const llvm::SmallVector<Type *> given = llvm::map_to_vector(results, registerTypeOf);
  for (const Type *type : given)
    addRegister("=" + constraintOf(type));
  llvm::SmallVector<Value *> arguments;
  for (Value *operand : operands) {
    if (const auto *literal = dyn_cast<llvm::ConstantInt>(operand)) {
      words.push_back(fmt::format("{:#x}", literal->getZExtValue()));
      continue;
    }
    Type *type = registerTypeOf(operand->getType());
    addRegister(atAddress && arguments.empty() ? "*m" : constraintOf(type));
    arguments.push_back(CreateZExt(operand, type));
  }

  Type *returned = given.size() > 1 ? llvm::StructType::get(getContext(), given) : getVoidTy();
  auto *type =
      llvm::FunctionType::get(given.size() == 1 ? given.front() : returned,
                              llvm::map_to_vector(arguments, std::mem_fn(&Value::getType)), false);
  llvm::CallInst *call = CreateCall(
      llvm::InlineAsm::get(type, fmt::format("{} {};", mnemonic.str(), llvm::join(words, ", ")),
                           llvm::join(constraints, ","), /*hasSideEffects=*/true),
      arguments);
  if (atAddress)
    call->addParamAttr(
        0, llvm::Attribute::get(getContext(), llvm::Attribute::ElementType, getInt8Ty()));

  llvm::SmallVector<Value *, 2> values;
  for (const auto [index, result] : llvm::enumerate(results))
    values.push_back(
        CreateTrunc(results.size() == 1 ? call : CreateExtractValue(call, index), result));
  return values;
}

void PseudoBuilder::sweep() {
  for (Instruction *instruction : added_)
    if (auto *phi = dyn_cast<llvm::PHINode>(instruction))
      if (auto *only = llvm::dyn_cast_if_present<Constant>(phi->hasConstantValue()))
        phi->replaceAllUsesWith(only);

  llvm::DenseSet<Instruction *> dead(added_.begin(), added_.end());
  std::vector<Instruction *> needed;
  for (Instruction *instruction : added_)
    if (instruction->mayHaveSideEffects() && !erasableCalls_.contains(instruction) &&
        dead.erase(instruction))
      needed.push_back(instruction);
  while (!needed.empty()) {
    const Instruction *user = needed.back();
    needed.pop_back();
    for (Value *operand : user->operands())
      if (auto *instruction = dyn_cast<Instruction>(operand); dead.erase(instruction))
        needed.push_back(instruction);
  }
  for (Instruction *instruction : dead)
    instruction->dropAllReferences();
  for (Instruction *instruction : dead)
    instruction->eraseFromParent();
  added_.clear();
  erasableCalls_.clear();
}

} // namespace irscope
