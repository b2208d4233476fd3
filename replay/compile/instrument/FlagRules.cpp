// When an operation on defined operands makes poison.

#include "replay/compile/instrument/TrackingRules.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Operator.h>

namespace irscope {
namespace {

using llvm::APFloat;
using llvm::APInt;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

bool isOnlyAddress(const Value &pointer) {
  return llvm::all_of(pointer.users(), [&](const llvm::User *user) {
    return llvm::getLoadStorePointerOperand(user) == &pointer ||
           (isa<llvm::GetElementPtrInst>(user) && user != &pointer && isOnlyAddress(*user));
  });
}

class PromiseRule {
public:
  PromiseRule(Tracker &tracker, Instruction &instruction, unsigned element,
              llvm::ArrayRef<Lane> inputs)
      : t_(tracker), instruction_(instruction), element_(element), in_(inputs),
        type_(instruction.getType()->getScalarType()), broken_(tracker.getFalse()) {}

  Value *isBroken() {
    if (instruction_.isShift())
      shift();
    else if (isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction_))
      conversion();
    else if (instruction_.hasPoisonGeneratingFlags())
      flags();
    return broken_;
  }

private:
  void breaksIf(Value *condition) { broken_ = t_.bitOr(broken_, condition); }
  Value *operand(unsigned index) { return t_.element(instruction_.getOperand(index), element_); }

  /// In a Source, with each undefined bit set, since a set bit is what breaks most promises.
  Value *fullest(unsigned index) {
    return t_.isSource ? t_.bitOr(operand(index), t_.undefinedBits(in_[index])) : operand(index);
  }

  void flags() {
    switch (instruction_.getOpcode()) {
    case Instruction::Add:
      return overflow(Intrinsic::sadd_with_overflow, Intrinsic::uadd_with_overflow);
    case Instruction::Sub:
      return overflow(Intrinsic::ssub_with_overflow, Intrinsic::usub_with_overflow);
    case Instruction::Mul:
      return overflow(Intrinsic::smul_with_overflow, Intrinsic::umul_with_overflow);
    case Instruction::SDiv:
    case Instruction::UDiv:
      return breaksIf(t_.CreateICmpNE(t_.CreateMul(t_.element(&instruction_, element_), operand(1)),
                                      operand(0)));
    case Instruction::Or:
      return breaksIf(t_.CreateIsNotNull(t_.bitAnd(fullest(0), fullest(1))));
    case Instruction::ZExt:
    case Instruction::UIToFP:
      return breaksIf(t_.CreateIsNeg(fullest(0)));
    case Instruction::Trunc:
      return truncation();
    case Instruction::ICmp:
      return breaksIf(t_.CreateXor(isNegative(0), isNegative(1)));
    case Instruction::GetElementPtr:
      return address(llvm::cast<llvm::GetElementPtrInst>(instruction_));
    default:
      return;
    }
  }

  Value *isNegative(unsigned index) {
    return t_.CreateIsNeg(t_.CreateBitOrPointerCast(operand(index), in_[index].mask->getType()));
  }

  void overflow(Intrinsic::ID ifSigned, Intrinsic::ID ifUnsigned) {
    const auto breaksBy = [&](Intrinsic::ID id) {
      breaksIf(t_.CreateExtractValue(t_.CreateBinaryIntrinsic(id, operand(0), operand(1)), 1));
    };
    if (instruction_.hasNoSignedWrap())
      breaksBy(ifSigned);
    if (instruction_.hasNoUnsignedWrap())
      breaksBy(ifUnsigned);
  }

  void truncation() {
    Value *value = fullest(0);
    for (const bool isSigned : {false, true})
      if (isSigned ? instruction_.hasNoSignedWrap() : instruction_.hasNoUnsignedWrap())
        breaksIf(t_.CreateICmpNE(
            t_.CreateIntCast(t_.CreateTrunc(value, type_), value->getType(), isSigned), value));
  }

  void shift() {
    Value *tooWide = t_.CreateICmpUGE(operand(1), llvm::ConstantInt::get(type_, in_[0].bits()));
    breaksIf(tooWide);
    if (!instruction_.hasPoisonGeneratingFlags())
      return;
    Value *amount = t_.choose(tooWide, llvm::Constant::getNullValue(type_), operand(1));
    Value *value = fullest(0);
    const auto mustReturn = [&](Instruction::BinaryOps there, Instruction::BinaryOps back) {
      breaksIf(t_.CreateICmpNE(t_.CreateBinOp(back, t_.CreateBinOp(there, value, amount), amount),
                               value));
    };
    if (instruction_.getOpcode() != Instruction::Shl)
      return mustReturn(Instruction::LShr, Instruction::Shl);
    if (instruction_.hasNoUnsignedWrap())
      mustReturn(Instruction::Shl, Instruction::LShr);
    if (instruction_.hasNoSignedWrap())
      mustReturn(Instruction::Shl, Instruction::AShr);
  }

  void conversion() {
    const bool isSigned = isa<llvm::FPToSIInst>(instruction_);
    const unsigned bits = type_->getIntegerBitWidth();
    Value *value = operand(0);
    // Rounded outwards, each is the nearest float that does not fit.
    const auto bound = [&](const APInt &integer, APFloat::roundingMode rounding) {
      APFloat number(value->getType()->getFltSemantics());
      number.convertFromAPInt(integer, /*IsSigned=*/true, rounding);
      return llvm::ConstantFP::get(value->getType(), number);
    };
    const APInt above = APInt::getOneBitSet(bits + 2, isSigned ? bits - 1 : bits);
    const APInt below = (isSigned ? -above : APInt(bits + 2, 0)) - 1;
    breaksIf(t_.CreateFCmpULE(value, bound(below, APFloat::rmTowardNegative)));
    breaksIf(t_.CreateFCmpUGE(value, bound(above, APFloat::rmTowardPositive)));
  }

  void scaling(Value *index, uint64_t stride, llvm::GEPNoWrapFlags flags) {
    index = t_.CreateSExtOrTrunc(index, t_.getInt64Ty());
    const uint64_t most = (flags.hasNoUnsignedSignedWrap() ? INT64_MAX : UINT64_MAX) / stride;
    const auto *extension = dyn_cast<llvm::CastInst>(index);
    const bool isNarrow = isa_and_present<llvm::SExtInst, llvm::ZExtInst>(extension) &&
                          extension->getSrcTy()->getIntegerBitWidth() <= 32 && most >> 32 != 0;
    if (flags.hasNoUnsignedWrap()) {
      if (!isNarrow || isa<llvm::SExtInst>(index))
        breaksIf(t_.CreateICmpUGT(index, t_.getInt64(most)));
    } else if (!isNarrow && stride > 1) {
      const uint64_t belowZero = (uint64_t{1} << 63) / stride;
      breaksIf(t_.CreateICmpUGT(t_.CreateAdd(index, t_.getInt64(belowZero)),
                                t_.getInt64(belowZero + most)));
    }
  }

  void address(llvm::GetElementPtrInst &step) {
    const llvm::GEPNoWrapFlags flags = step.getNoWrapFlags();
    for (auto index = llvm::gep_type_begin(step); index != llvm::gep_type_end(step); ++index)
      if (index.isSequential() && !index.getSequentialElementStride(t_.layout).isZero())
        scaling(t_.element(index.getOperand(), element_),
                index.getSequentialElementStride(t_.layout), flags);

    // No allocation lies in the upper half of the addresses, which is where a sum that wraps
    // downwards ends. An access there faults anyway. The other spaces count from zero.
    const auto wraps = [&] { return t_.CreateICmpULT(t_.element(&step, element_), operand(0)); };
    if (!flags.hasNoUnsignedSignedWrap()) {
      breaksIf(wraps());
    } else if (!flags.hasNoUnsignedWrap() && step.getAddressSpace() <= 1 &&
               !step.hasAllConstantIndices() && !isOnlyAddress(step)) {
      const auto bitsOf = [&](Value *pointer) {
        return t_.CreatePtrToInt(pointer, t_.getInt64Ty());
      };
      Value *offset = t_.CreateSub(bitsOf(t_.element(&step, element_)), bitsOf(operand(0)));
      breaksIf(t_.CreateXor(t_.CreateIsNeg(offset), wraps()));
    }
  }

  Tracker &t_;
  Instruction &instruction_;
  unsigned element_;
  llvm::ArrayRef<Lane> in_;
  llvm::Type *type_;
  Value *broken_;
};

/// A look at such a product would keep it from fusing, and its sums show a NaN or an infinity too.
bool isCheckedBySums(const Value *value) {
  const auto *product = dyn_cast<Instruction>(value);
  return product && product->getOpcode() == Instruction::FMul && product->hasAllowContract() &&
         llvm::all_of(product->users(), [&](const llvm::User *user) {
           const auto *sum = llvm::cast<Instruction>(user);
           return (sum->getOpcode() == Instruction::FAdd ||
                   sum->getOpcode() == Instruction::FSub) &&
                  sum->hasNoNaNs() == product->hasNoNaNs() &&
                  sum->hasNoInfs() == product->hasNoInfs();
         });
}

} // namespace

Value *breaksPromise(Tracker &tracker, Instruction &instruction, unsigned element,
                     llvm::ArrayRef<Lane> inputs) {
  return PromiseRule(tracker, instruction, element, inputs).isBroken();
}

void applyFloatFlags(Tracker &tracker, Instruction &instruction, Lanes &lanes) {
  if (!isa<llvm::FPMathOperator>(instruction) || instruction.getType()->isAggregateType() ||
      (!instruction.hasNoNaNs() && !instruction.hasNoInfs()))
    return;
  llvm::SmallVector<Value *> values{&instruction};
  // These two may drop an operand. A NaN shows in the result of plain arithmetic.
  if (!isa<llvm::PHINode, llvm::SelectInst>(instruction) &&
      (instruction.hasNoInfs() || !instruction.isBinaryOp()))
    llvm::append_range(values, instruction.operand_values());
  llvm::erase_if(values, [&](const Value *value) {
    return !value->getType()->isFPOrFPVectorTy() || isCheckedBySums(value);
  });

  const auto isRuledOut = [&](Value *scalar) -> Value * {
    if (!instruction.hasNoInfs())
      return tracker.CreateFCmpUNO(scalar, scalar);
    if (const auto *constant = dyn_cast<llvm::ConstantFP>(scalar))
      return tracker.getInt1(constant->isInfinity() ||
                             (constant->isNaN() && instruction.hasNoNaNs()));
    return tracker.CreateFCmp(instruction.hasNoNaNs() ? llvm::CmpInst::FCMP_UEQ
                                                      : llvm::CmpInst::FCMP_OEQ,
                              tracker.CreateUnaryIntrinsic(Intrinsic::fabs, scalar),
                              llvm::ConstantFP::getInfinity(scalar->getType()));
  };
  for (auto [element, lane] : llvm::enumerate(lanes)) {
    Value *broken = tracker.getFalse();
    Lanes inputs{lane};
    for (Value *value : values) {
      const Lanes own = value == &instruction ? Lanes(lanes.size(), lane) : tracker.lanesOf(value);
      // A reduction depends on all elements of its operand.
      for (const unsigned index : own.size() == lanes.size()
                                      ? llvm::seq<unsigned>(element, element + 1)
                                      : llvm::seq<unsigned>(own.size())) {
        broken = tracker.bitOr(broken, isRuledOut(tracker.element(value, index)));
        if (!tracker.isSource)
          inputs.push_back(own[index]);
      }
    }
    lane = tracker.poisonIf(broken, lane, inputs);
  }
}

} // namespace irscope
