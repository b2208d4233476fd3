// Arithmetic, comparisons, conversions and addresses: how undefined bits pass through them.

#include "replay/compile/instrument/TrackingRules.h"

namespace irscope {
namespace {

using llvm::APInt;
using llvm::Instruction;
using llvm::Value;

/// One element of one instruction.
class ElementRule {
public:
  ElementRule(Tracker &tracker, Instruction &instruction, unsigned element,
              llvm::ArrayRef<Lane> inputs)
      : t_(tracker), instruction_(instruction), element_(element), in_(inputs),
        type_(instruction.getType()->getScalarType()) {}

  void checkDivision() {
    // Some of an undefined divisor's bits may be known to be set.
    t_.requireDefined(t_.isSource ? in_[1].cause : wholly(in_[1]));
    Value *divisor = operand(1);
    Value *isKnown = t_.CreateIsNull(in_[1].cause);
    t_.failIf(t_.bitAnd(t_.CreateIsNull(divisor), isKnown), "divides by zero");
    if (opcode() != Instruction::SDiv && opcode() != Instruction::SRem)
      return;
    Value *least = t_.getInt(APInt::getSignedMinValue(in_[0].bits()));
    Value *isLeast = t_.CreateICmpEQ(operand(0), least);
    isLeast = t_.isSource ? t_.bitOr(isLeast, t_.CreateIsNotNull(in_[0].cause))
                          : t_.bitAnd(isLeast, t_.CreateIsNull(t_.worstOf(in_)));
    t_.failIf(t_.bitAnd(t_.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type_)), isLeast),
              "overflows");
  }

  Lane result() {
    if (opcode() == Instruction::FNeg)
      return in_[0];
    if (llvm::all_of(in_, std::mem_fn(&Lane::isClean)))
      return t_.mixed({}, type_);
    switch (opcode()) {
    case Instruction::And:
    case Instruction::Or:
      return masked();
    case Instruction::Xor:
      return united();
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Mul:
      return carried();
    case Instruction::Shl:
    case Instruction::LShr:
    case Instruction::AShr:
      return shifted();
    case Instruction::Trunc:
    case Instruction::ZExt:
    case Instruction::SExt:
    case Instruction::PtrToInt:
    case Instruction::IntToPtr:
    case Instruction::AddrSpaceCast:
      return resized();
    case Instruction::ICmp:
      return compared();
    default:
      return t_.mixed(in_, type_);
    }
  }

private:
  unsigned opcode() const { return instruction_.getOpcode(); }
  Value *operand(unsigned index) { return t_.element(instruction_.getOperand(index), element_); }
  Value *bitsOf(unsigned index) { return t_.undefinedBits(in_[index]); }

  /// The lane's cause, if none of its bits is defined.
  Value *wholly(const Lane &lane) {
    Value *all = llvm::Constant::getAllOnesValue(lane.mask->getType());
    return t_.choose(t_.CreateICmpEQ(lane.mask, all), lane.cause, t_.getInt32(0));
  }

  /// A defined zero decides an `and`, and a defined one an `or`.
  Lane masked() {
    const auto lets = [&](unsigned index) {
      Value *bits = operand(index);
      return t_.bitOr(opcode() == Instruction::And ? bits : t_.CreateNot(bits), bitsOf(index));
    };
    return t_.partial(t_.worstOf(in_),
                      t_.bitOr(t_.bitAnd(bitsOf(0), lets(1)), t_.bitAnd(bitsOf(1), lets(0))));
  }

  Lane united() {
    if (in_[0].isClean() || in_[1].isClean())
      return in_[in_[0].isClean() ? 1 : 0];
    if (Tracker::isOnes(in_[0].mask) && Tracker::isOnes(in_[1].mask))
      return t_.whole(t_.worstOf(in_), type_);
    return {t_.worstOf(in_), t_.bitOr(bitsOf(0), bitsOf(1)), true};
  }

  /// An undefined bit leaves those below it alone. It surely shows in a sum, but not in a product.
  Lane carried() {
    if (t_.isSource ? instruction_.hasPoisonGeneratingFlags() : opcode() == Instruction::Mul)
      return t_.mixed(in_, type_);
    Lane lane = united();
    if (t_.isSource)
      lane.mask = t_.bitOr(lane.mask, t_.CreateNeg(lane.mask));
    return lane;
  }

  Lane shifted() {
    Value *none = llvm::Constant::getNullValue(type_);
    Value *amount = operand(1);
    Value *fits = t_.CreateICmpULT(amount, llvm::ConstantInt::get(type_, in_[0].bits()));
    // A Target's undefined bits must not depend on each other, as copies of the sign do.
    const auto shift = static_cast<Instruction::BinaryOps>(
        opcode() == Instruction::AShr && !t_.isSource ? Instruction::LShr : opcode());
    Value *mask =
        in_[0].isClean() ? none : t_.CreateBinOp(shift, bitsOf(0), t_.choose(fits, amount, none));
    return t_.partial(t_.worstOf(in_),
                      t_.choose(t_.CreateIsNull(in_[1].cause), mask,
                                t_.isSource ? llvm::Constant::getAllOnesValue(type_) : none));
  }

  Lane resized() {
    const Lane &from = in_[0];
    llvm::IntegerType *type = t_.maskTypeOf(type_);
    if (type->getBitWidth() < from.bits() && !Tracker::isOnes(from.mask))
      return t_.partial(from.cause, t_.CreateTrunc(bitsOf(0), type));
    if (type->getBitWidth() <= from.bits() || (opcode() == Instruction::SExt && t_.isSource))
      return {from.cause, t_.CreateSExtOrTrunc(from.mask, type), from.isExact};
    return {from.cause,
            t_.choose(t_.isPoison(from.cause), llvm::Constant::getAllOnesValue(type),
                      t_.CreateZExt(from.mask, type)),
            from.isExact};
  }

  /// LLVM tests a bit-field by comparing the word around it with a constant.
  Lane compared() {
    const auto &compare = llvm::cast<llvm::ICmpInst>(instruction_);
    if (!in_[1].isClean() || !llvm::isa<llvm::Constant>(compare.getOperand(1)))
      return t_.mixed(in_, type_);
    Value *mask = in_[0].mask;
    Value *cause = t_.isSource ? in_[0].cause : wholly(in_[0]);
    if (compare.isEquality() && (!t_.isSource || Tracker::isOnes(mask)))
      return t_.whole(cause, type_);
    if (!compare.getOperand(0)->getType()->isIntOrIntVectorTy())
      return t_.mixed(in_, type_);

    Value *value = operand(0);
    Value *bound = operand(1);
    Value *varies = nullptr;
    if (compare.isEquality()) {
      varies = t_.CreateICmpEQ(t_.bitOr(value, mask), t_.bitOr(bound, mask));
    } else {
      Value *sign = t_.bitAnd(mask, t_.getInt(compare.isSigned() ? APInt::getSignMask(in_[0].bits())
                                                                 : APInt(in_[0].bits(), 0)));
      Value *least = t_.bitOr(t_.bitAnd(value, t_.CreateNot(mask)), sign);
      varies =
          t_.CreateXor(t_.CreateICmp(compare.getPredicate(), least, bound),
                       t_.CreateICmp(compare.getPredicate(), t_.CreateXor(least, mask), bound));
    }
    return t_.whole(t_.choose(varies, cause, t_.onlyPoison(cause)), type_);
  }

  Tracker &t_;
  Instruction &instruction_;
  unsigned element_;
  llvm::ArrayRef<Lane> in_;
  llvm::Type *type_;
};

} // namespace

Lanes trackElementwise(Tracker &tracker, Instruction &instruction) {
  std::vector<Lanes> inputs(scalarsOf(instruction.getType()).size());
  for (Value *operand : instruction.operand_values()) {
    // An address takes scalars beside vectors.
    const Lanes lanes = tracker.lanesOf(operand);
    for (auto [element, ofElement] : llvm::enumerate(inputs))
      ofElement.push_back(lanes[element % lanes.size()]);
  }
  if (instruction.isIntDivRem())
    for (const auto [element, ofElement] : llvm::enumerate(inputs))
      ElementRule(tracker, instruction, element, ofElement).checkDivision();

  tracker.moveAfter(instruction);
  Lanes lanes;
  for (const auto [element, ofElement] : llvm::enumerate(inputs)) {
    const Lane result = ElementRule(tracker, instruction, element, ofElement).result();
    lanes.push_back(tracker.poisonIf(breaksPromise(tracker, instruction, element, ofElement),
                                     result, ofElement));
  }
  return lanes;
}

} // namespace irscope
