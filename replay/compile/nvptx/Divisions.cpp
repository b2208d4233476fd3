#include "replay/compile/nvptx/Divisions.h"

#include <fmt/core.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::Instruction;
using llvm::Value;

bool mayBeZero(const Value *divisor) {
  const auto *constant = llvm::dyn_cast<llvm::Constant>(divisor);
  if (constant && constant->getType()->isVectorTy())
    constant = constant->getSplatValue();
  const auto *number = llvm::dyn_cast_if_present<llvm::ConstantInt>(constant);
  return !number || number->isZero();
}

Value *divide(llvm::IRBuilder<> &builder, Instruction::BinaryOps opcode, Value *dividend,
              Value *divisor) {
  llvm::Type *type = dividend->getType();
  if (auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    Value *lanes = llvm::PoisonValue::get(type);
    for (unsigned lane = 0; lane < vector->getNumElements(); ++lane) {
      Value *left = builder.CreateExtractElement(dividend, lane);
      Value *right = builder.CreateExtractElement(divisor, lane);
      lanes = builder.CreateInsertElement(lanes, divide(builder, opcode, left, right), lane);
    }
    return lanes;
  }
  // The back end makes a loop of a wider one, so a narrow one stands guard.
  if (type->getIntegerBitWidth() > 64) {
    divide(builder, Instruction::UDiv, builder.getTrue(), builder.CreateIsNotNull(divisor));
    return builder.CreateBinOp(opcode, dividend, divisor);
  }

  const bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const bool isQuotient = opcode == Instruction::SDiv || opcode == Instruction::UDiv;
  const unsigned bits = type->getIntegerBitWidth() > 32 ? 64 : 32;
  llvm::Type *word = builder.getIntNTy(bits);
  llvm::InlineAsm *instruction = llvm::InlineAsm::get(
      llvm::FunctionType::get(word, {word, word}, false),
      fmt::format("{}.{}{} $0, $1, $2;", isQuotient ? "div" : "rem", isSigned ? 's' : 'u', bits),
      bits == 64 ? "=l,l,l" : "=r,r,r", /*hasSideEffects=*/true);
  return builder.CreateTrunc(
      builder.CreateCall(instruction, {builder.CreateIntCast(dividend, word, isSigned),
                                       builder.CreateIntCast(divisor, word, isSigned)}),
      type);
}

} // namespace

void pinDivisions(llvm::Module &module) {
  for (llvm::Function &function : module)
    for (Instruction &instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
      if (!instruction.isIntDivRem() || instruction.getType()->isScalableTy() ||
          !mayBeZero(instruction.getOperand(1)))
        continue;
      llvm::IRBuilder<> builder(&instruction);
      instruction.replaceAllUsesWith(
          divide(builder, llvm::cast<llvm::BinaryOperator>(instruction).getOpcode(),
                 instruction.getOperand(0), instruction.getOperand(1)));
      instruction.eraseFromParent();
    }
}

} // namespace irscope
