#include "replay/compile/nvptx/OddWidths.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::dyn_cast;
using llvm::Type;
using llvm::Value;

/// The type that crosses a call in the place of `type`. Mostly that is `type` itself.
Type *carrierOf(Type *type, const llvm::DataLayout &layout) {
  if (type->isAggregateType() || type->isFunctionTy()) {
    const llvm::SmallVector<Type *> parts =
        llvm::map_to_vector(type->subtypes(), [&](Type *part) { return carrierOf(part, layout); });
    if (llvm::equal(parts, type->subtypes()))
      return type;
    if (type->isFunctionTy())
      return llvm::FunctionType::get(parts.front(), llvm::ArrayRef(parts).drop_front(),
                                     type->isFunctionVarArg());
    if (type->isArrayTy())
      return llvm::ArrayType::get(parts.front(), type->getArrayNumElements());
    return llvm::StructType::get(type->getContext(), parts,
                                 llvm::cast<llvm::StructType>(type)->isPacked());
  }
  if (!type->isIntOrIntVectorTy() || type->isScalableTy() || type->isIntegerTy(1) ||
      type->isIntegerTy(128) ||
      llvm::is_contained({8U, 16U, 32U, 64U}, type->getScalarSizeInBits()))
    return type;
  const uint64_t bits = layout.getTypeAllocSizeInBits(type);
  Type *word = Type::getIntNTy(type->getContext(), std::min<uint64_t>(bits, 64));
  return bits <= 64 ? word : llvm::FixedVectorType::get(word, bits / 64);
}

/// To a carrier, or back from one.
Value *convert(llvm::IRBuilder<> &builder, Value *value, Type *type) {
  if (value->getType() == type)
    return value;
  if (type->isAggregateType()) {
    Value *whole = llvm::PoisonValue::get(type);
    for (unsigned index = 0; Type *member = llvm::ExtractValueInst::getIndexedType(type, index);
         ++index)
      whole = builder.CreateInsertValue(
          whole, convert(builder, builder.CreateExtractValue(value, index), member), index);
    return whole;
  }
  const auto asInteger = [&](Type *any) {
    return builder.getIntNTy(any->getPrimitiveSizeInBits());
  };
  Value *bits = builder.CreateBitCast(value, asInteger(value->getType()));
  return builder.CreateBitCast(builder.CreateZExtOrTrunc(bits, asInteger(type)), type);
}

/// Those of a value that changes its type, such as `range`, would no longer fit.
llvm::AttributeList keptAttributes(llvm::AttributeList attributes, llvm::FunctionType *from,
                                   llvm::FunctionType *to) {
  // Both number the result first.
  for (const unsigned index : llvm::seq(from->getNumContainedTypes()))
    if (from->getContainedType(index) != to->getContainedType(index))
      attributes = attributes.removeAttributesAtIndex(from->getContext(), index);
  return attributes;
}

void retype(llvm::CallInst &call, llvm::FunctionType *type) {
  llvm::IRBuilder<> builder(&call);
  llvm::SmallVector<Value *> arguments(call.args());
  for (auto [argument, parameter] : llvm::zip(arguments, type->params()))
    argument = convert(builder, argument, parameter);
  llvm::CallInst *retyped = builder.CreateCall(type, call.getCalledOperand(), arguments);
  retyped->setCallingConv(call.getCallingConv());
  retyped->setAttributes(keptAttributes(call.getAttributes(), call.getFunctionType(), type));
  call.replaceAllUsesWith(convert(builder, retyped, call.getType()));
  call.eraseFromParent();
}

void retype(llvm::Function &function, llvm::FunctionType *type) {
  llvm::Function *retyped = llvm::Function::Create(type, function.getLinkage());
  function.getParent()->getFunctionList().insert(function.getIterator(), retyped);
  retyped->copyAttributesFrom(&function);
  retyped->setAttributes(
      keptAttributes(function.getAttributes(), function.getFunctionType(), type));
  retyped->takeName(&function);
  retyped->splice(retyped->end(), &function);
  if (!retyped->empty()) {
    llvm::IRBuilder<> builder(&retyped->front().front());
    for (auto [old, argument] : llvm::zip(function.args(), retyped->args()))
      old.replaceAllUsesWith(convert(builder, &argument, old.getType()));
    for (llvm::BasicBlock &block : *retyped)
      if (auto *exit = dyn_cast<llvm::ReturnInst>(block.getTerminator());
          exit && exit->getReturnValue()) {
        builder.SetInsertPoint(exit);
        exit->setOperand(0, convert(builder, exit->getReturnValue(), type->getReturnType()));
      }
  }
  function.replaceAllUsesWith(retyped);
  function.eraseFromParent();
}

} // namespace

void passOddWidthsAsWords(llvm::Module &module) {
  const auto mend = [&](auto &callOrFunction) {
    llvm::FunctionType *own = callOrFunction.getFunctionType();
    if (Type *carrier = carrierOf(own, module.getDataLayout()); carrier != own)
      retype(callOrFunction, llvm::cast<llvm::FunctionType>(carrier));
  };
  for (llvm::Function &function : llvm::make_early_inc_range(module)) {
    for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      if (auto *call = dyn_cast<llvm::CallInst>(&instruction);
          call && !call->isInlineAsm() && call->getIntrinsicID() == llvm::Intrinsic::not_intrinsic)
        mend(*call);
    if (!function.isIntrinsic())
      mend(function);
  }
}

} // namespace irscope
