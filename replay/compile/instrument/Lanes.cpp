#include "replay/compile/instrument/Lanes.h"

namespace irscope {
namespace {

using llvm::APFloat;
using llvm::APInt;
using llvm::Constant;
using llvm::Type;
using llvm::Value;

void addScalars(Type *type, llvm::SmallVector<Type *> &scalars) {
  if (type->isStructTy()) {
    for (Type *member : type->subtypes())
      addScalars(member, scalars);
  } else if (type->isArrayTy()) {
    for (uint64_t index = 0; index < type->getArrayNumElements(); ++index)
      addScalars(type->getArrayElementType(), scalars);
  } else if (const auto *vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    scalars.append(vector->getNumElements(), vector->getElementType());
  } else if (type->isIntOrPtrTy() || type->isFloatingPointTy()) {
    scalars.push_back(type);
  }
}

/// The exponent and the quiet bit.
APInt bitsOfEveryNan(const Type &type) {
  return APFloat::getQNaN(type.getFltSemantics()).bitcastToAPInt();
}

} // namespace

llvm::SmallVector<Type *> scalarsOf(Type *type) {
  llvm::SmallVector<Type *> scalars;
  addScalars(type, scalars);
  return scalars;
}

llvm::IntegerType *LaneBuilder::maskTypeOf(Type *scalar) {
  return getIntNTy(layout.getTypeSizeInBits(scalar));
}

Lane LaneBuilder::clean(Type *scalar) {
  return {getInt32(0), Constant::getNullValue(maskTypeOf(scalar)), true};
}

Lanes LaneBuilder::cleanLanes(Type *type) {
  Lanes lanes;
  for (Type *scalar : scalarsOf(type))
    lanes.push_back(clean(scalar));
  return lanes;
}

Lane LaneBuilder::whole(Value *cause, Type *scalar) {
  return {cause, Constant::getAllOnesValue(maskTypeOf(scalar))};
}

Lane LaneBuilder::partial(Value *cause, Value *mask) {
  if (isZero(cause))
    return clean(mask->getType());
  mask = choose(isPoison(cause), Constant::getAllOnesValue(mask->getType()), mask);
  return {choose(CreateIsNotNull(mask), cause, getInt32(0)), mask, true};
}

Lane LaneBuilder::mixed(llvm::ArrayRef<Lane> inputs, Type *scalar) {
  Value *cause = worstOf(inputs);
  return whole(isSource ? cause : onlyPoison(cause), scalar);
}

Lane LaneBuilder::pick(Value *condition, const Lane &a, const Lane &b) {
  return {choose(condition, a.cause, b.cause), choose(condition, a.mask, b.mask),
          a.isExact && b.isExact};
}

Lane LaneBuilder::slice(llvm::ArrayRef<Lane> parts, uint64_t firstBit, unsigned bits) {
  Type *type = getIntNTy(bits);
  Lane result = clean(type);
  unsigned overlapping = 0;
  uint64_t end = 0;
  for (const Lane &part : parts) {
    const uint64_t start = std::exchange(end, end + part.bits());
    if (start == firstBit && part.bits() == bits)
      return part;
    if (end <= firstBit || start >= firstBit + bits)
      continue;
    ++overlapping;
    if (part.isClean())
      continue;
    Value *piece = undefinedBits(part);
    if (start < firstBit)
      piece = CreateLShr(piece, firstBit - start);
    piece = CreateZExtOrTrunc(piece, type);
    if (start > firstBit)
      piece = CreateShl(piece, start - firstBit);
    result.mask = bitOr(result.mask, piece);
    result.cause = worse(result.cause, part.cause);
  }
  // LLVM itself copies members as one integer, as if poison in one did not spoil the others.
  if (!isSource && overlapping > 1)
    result.cause = bitAnd(result.cause, getInt32(~shadow::poisonFlag));
  return partial(result.cause, result.mask);
}

Lane LaneBuilder::asInteger(const Lane &lane, Value *scalar) {
  if (!scalar->getType()->isFloatingPointTy() || !isSource || isZero(lane.mask))
    return lane;
  Value *isOpen = bitAnd(bitAnd(CreateIsNull(lane.cause), CreateIsNotNull(lane.mask)),
                         CreateFCmpUNO(scalar, scalar));
  return {choose(isOpen, getInt32(shadow::nanBits), lane.cause),
          choose(isOpen, getInt(~bitsOfEveryNan(*scalar->getType())), lane.mask)};
}

Lane LaneBuilder::fromInteger(const Lane &lane, Value *scalar) {
  if (!scalar->getType()->isFloatingPointTy() || !isSource)
    return lane;
  if (lane.isClean())
    return clean(scalar->getType());
  Value *mask = undefinedBits(lane);
  Value *nan = getInt(bitsOfEveryNan(*scalar->getType()));
  Value *known = bitAnd(CreateBitCast(scalar, mask->getType()), CreateNot(mask));
  return {choose(CreateICmpEQ(bitAnd(known, nan), nan), getInt32(0), lane.cause), mask};
}

Value *LaneBuilder::undefinedBits(const Lane &lane) {
  if (lane.isExact)
    return lane.mask;
  return choose(CreateIsNull(lane.cause), Constant::getNullValue(lane.mask->getType()), lane.mask);
}

Value *LaneBuilder::worse(Value *a, Value *b) {
  if (isZero(a) || a == b)
    return b;
  return isZero(b) ? a : CreateBinaryIntrinsic(llvm::Intrinsic::umax, a, b);
}

Value *LaneBuilder::worstOf(llvm::ArrayRef<Lane> lanes) {
  Value *cause = getInt32(0);
  llvm::SmallPtrSet<Value *, 4> seen;
  for (const Lane &lane : lanes)
    if (seen.insert(lane.cause).second)
      cause = worse(cause, lane.cause);
  return cause;
}

Value *LaneBuilder::onlyPoison(Value *cause) {
  if (llvm::isa<Constant>(cause))
    return choose(isPoison(cause), cause, getInt32(0));
  return CreateBinaryIntrinsic(llvm::Intrinsic::smin, cause, getInt32(0));
}

} // namespace irscope
