#include "replay/compile/nvptx/MathCalls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::Value;

/// The intrinsics that bear the name of their libm function.
constexpr llvm::Intrinsic::ID libmIntrinsics[] = {
    llvm::Intrinsic::acos, llvm::Intrinsic::asin, llvm::Intrinsic::atan,  llvm::Intrinsic::atan2,
    llvm::Intrinsic::cos,  llvm::Intrinsic::cosh, llvm::Intrinsic::exp,   llvm::Intrinsic::exp10,
    llvm::Intrinsic::exp2, llvm::Intrinsic::log,  llvm::Intrinsic::log10, llvm::Intrinsic::log2,
    llvm::Intrinsic::pow,  llvm::Intrinsic::sin,  llvm::Intrinsic::sinh,  llvm::Intrinsic::tan,
    llvm::Intrinsic::tanh};

class MathCaller {
public:
  MathCaller(llvm::Instruction &instruction, std::string_view prefix)
      : instruction_(instruction), builder_(&instruction), prefix_(prefix) {}

  /// The instruction's value, from the library; null where the instruction can stay.
  Value *replacement() {
    if (instruction_.getOpcode() == llvm::Instruction::FRem)
      return call("fmod", {instruction_.getOperand(0), instruction_.getOperand(1)});
    auto *intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction_);
    if (!intrinsic)
      return nullptr;
    const llvm::Intrinsic::ID id = intrinsic->getIntrinsicID();
    const llvm::SmallVector<Value *> operands(intrinsic->args());
    if (id == llvm::Intrinsic::powi)
      return call("pow", operands);
    if (id == llvm::Intrinsic::sincos) {
      Value *pair = llvm::PoisonValue::get(intrinsic->getType());
      pair = builder_.CreateInsertValue(pair, call("sin", operands), 0);
      return builder_.CreateInsertValue(pair, call("cos", operands), 1);
    }
    if (id == llvm::Intrinsic::modf)
      return splitWhole(operands[0]);
    if (llvm::is_contained(libmIntrinsics, id))
      return call(llvm::Intrinsic::getBaseName(id).rsplit('.').second, operands);
    return nullptr;
  }

private:
  /// The fraction, which for an infinity is zero, and the whole part.
  Value *splitWhole(Value *number) {
    Value *whole = builder_.CreateUnaryIntrinsic(llvm::Intrinsic::trunc, number);
    Value *fraction = builder_.CreateSelect(builder_.CreateFCmpOEQ(number, whole),
                                            llvm::Constant::getNullValue(number->getType()),
                                            builder_.CreateFSub(number, whole));
    Value *pair = llvm::PoisonValue::get(instruction_.getType());
    pair = builder_.CreateInsertValue(pair, builder_.CreateCopySign(fraction, number), 0);
    return builder_.CreateInsertValue(pair, whole, 1);
  }

  Value *call(llvm::StringRef name, llvm::ArrayRef<Value *> operands) {
    auto *vectorType = llvm::dyn_cast<llvm::FixedVectorType>(operands[0]->getType());
    if (!vectorType)
      return callOnScalars(name, operands);
    Value *result = llvm::PoisonValue::get(vectorType);
    for (unsigned lane = 0; lane < vectorType->getNumElements(); ++lane) {
      llvm::SmallVector<Value *> scalars(operands);
      for (Value *&operand : scalars)
        if (operand->getType()->isVectorTy())
          operand = builder_.CreateExtractElement(operand, lane);
      result = builder_.CreateInsertElement(result, callOnScalars(name, scalars), lane);
    }
    return result;
  }

  Value *callOnScalars(llvm::StringRef name, llvm::ArrayRef<Value *> operands) {
    llvm::Type *type = operands[0]->getType();
    llvm::Type *served = type->isDoubleTy() ? type : builder_.getFloatTy();
    llvm::SmallVector<Value *> arguments;
    for (Value *operand : operands)
      arguments.push_back(operand->getType()->isIntegerTy()
                              ? builder_.CreateSIToFP(operand, served)
                              : builder_.CreateFPCast(operand, served));
    const llvm::SmallVector<llvm::Type *> parameters(arguments.size(), served);
    const llvm::FunctionCallee function = instruction_.getModule()->getOrInsertFunction(
        std::string(prefix_) + name.str() + (type->isDoubleTy() ? "" : "f"),
        llvm::FunctionType::get(served, parameters, false));
    return builder_.CreateFPCast(builder_.CreateCall(function, arguments), type);
  }

  llvm::Instruction &instruction_;
  llvm::IRBuilder<> builder_;
  std::string_view prefix_;
};

} // namespace

void callMathLibrary(llvm::Module &module, std::string_view prefix) {
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      if (Value *replacement = MathCaller(instruction, prefix).replacement()) {
        instruction.replaceAllUsesWith(replacement);
        instruction.eraseFromParent();
      }
}

} // namespace irscope
