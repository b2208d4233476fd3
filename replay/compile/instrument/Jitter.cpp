#include "replay/compile/instrument/Jitter.h"

#include "replay/compile/instrument/PseudoBuilder.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::Instruction;
using llvm::isa;
using llvm::Value;

bool mayFuse(const Instruction &instruction) {
  const auto *call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == llvm::Intrinsic::fmuladd;
}

bool holdsFloats(const Value *value) {
  const llvm::Type *type = value->getType();
  return type->isFPOrFPVectorTy() && !type->isScalableTy() && type->getScalarSizeInBits() <= 64;
}

/// The flags of an operation that only passes a value on allow no other magnitude.
bool rounds(const Instruction &instruction) {
  return !isa<llvm::PHINode, llvm::SelectInst, llvm::UnaryOperator>(instruction);
}

bool isOpen(const Instruction &instruction) {
  if (!isa<llvm::FPMathOperator>(instruction) || !holdsFloats(&instruction) ||
      instruction.isTerminator() || instruction.use_empty())
    return false;
  const llvm::FastMathFlags flags = instruction.getFastMathFlags();
  return mayFuse(instruction) || flags.noSignedZeros() ||
         (rounds(instruction) && (flags.allowReassoc() || flags.allowContract() ||
                                  flags.allowReciprocal() || flags.approxFunc()));
}

class Jitterer {
public:
  explicit Jitterer(llvm::LLVMContext &context) : builder_(context) {}

  void replace(Instruction &instruction) {
    const auto uses = llvm::to_vector(llvm::make_pointer_range(instruction.uses()));
    builder_.SetInsertPoint(*instruction.getInsertionPointAfterDef());
    Value *result = nullptr;
    if (const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType())) {
      result = &instruction;
      for (const unsigned element : llvm::seq(vector->getNumElements()))
        result = builder_.CreateInsertElement(result, moved(instruction, element), element);
    } else {
      result = moved(instruction, 0);
    }
    for (llvm::Use *use : uses)
      use->set(result);
    if (auto *call = llvm::dyn_cast<llvm::CallInst>(&instruction))
      call->setTailCall(false);
  }

private:
  Value *bitsOf(Value *scalar) {
    return builder_.CreateBitCast(scalar,
                                  builder_.getIntNTy(scalar->getType()->getScalarSizeInBits()));
  }

  Value *moved(Instruction &instruction, unsigned element) {
    const auto operand = [&](unsigned index) {
      return builder_.element(instruction.getOperand(index), element);
    };
    // One operand and the result tell the executions of a site apart.
    Value *salt = !isa<llvm::PHINode>(instruction) &&
                          instruction.getOperand(0)->getType() == instruction.getType()
                      ? bitsOf(operand(0))
                      : builder_.getInt32(0);
    const auto jitter = [&](Value *scalar) {
      Value *bits = bitsOf(scalar);
      Value *limit = rounds(instruction) ? bitsOf(llvm::ConstantFP::getInfinity(scalar->getType()))
                                         : builder_.getInt32(0);
      return builder_.pseudo("jitter.b" + llvm::Twine(scalar->getType()->getScalarSizeInBits()),
                             bits->getType(),
                             {bits, salt, builder_.getInt32(++sites_), limit,
                              builder_.getInt1(instruction.hasNoSignedZeros())})[0];
    };
    llvm::Type *type = instruction.getType()->getScalarType();
    Value *result = builder_.CreateBitCast(jitter(builder_.element(&instruction, element)), type);
    if (!mayFuse(instruction))
      return result;
    // Where the sum cancels, the rounding of the product is worth far more than one ULP of it.
    Value *product = builder_.CreateFMul(operand(0), operand(1));
    return builder_.CreateSelect(builder_.CreateICmpEQ(jitter(product), bitsOf(product)), result,
                                 builder_.CreateFAdd(product, operand(2)));
  }

  PseudoBuilder builder_;
  uint32_t sites_ = 0;
};

} // namespace

void addJitter(llvm::Module &module) {
  std::vector<Instruction *> open;
  for (llvm::Function &function : module)
    for (Instruction &instruction : llvm::instructions(function))
      if (isOpen(instruction))
        open.push_back(&instruction);
  Jitterer jitterer(module.getContext());
  for (Instruction *instruction : open)
    jitterer.replace(*instruction);
}

} // namespace irscope
