#pragma once

#include "replay/compile/instrument/PseudoBuilder.h"
#include "replay/run/ptx/ShadowProtocol.h"

namespace irscope {

/// What is undefined in one scalar: a whole value, or an element or a member of one.
struct Lane {
  /// An i32 that holds a shadow::Cause.
  llvm::Value *cause = nullptr;
  /// An integer as wide as the scalar. With a cause, it has the undefined bits: some, and for
  /// poison all. Without one it means nothing, so that most results can have a constant here. A
  /// float is the exception: any bit then says that arithmetic may have made it.
  llvm::Value *mask = nullptr;
  /// The mask is zero whenever the cause is.
  bool isExact = false;

  bool isClean() const { return PseudoBuilder::isZero(cause); }
  unsigned bits() const { return mask->getType()->getIntegerBitWidth(); }
};

/// One for each scalar of a value, in their order. Being apart, they move through vectors and
/// aggregates at no cost, and each that is clean folds on its own.
using Lanes = llvm::SmallVector<Lane, 1>;

/// Empty for a type that holds no data.
llvm::SmallVector<llvm::Type *> scalarsOf(llvm::Type *type);

/// The algebra of lanes. Where it is unsure, a Source's lane is undefined and a Target's defined.
class LaneBuilder : public PseudoBuilder {
public:
  LaneBuilder(const llvm::DataLayout &layout, llvm::LLVMContext &context, bool isSource)
      : PseudoBuilder(context), layout(layout), isSource(isSource) {}

  const llvm::DataLayout &layout;
  const bool isSource;

  llvm::IntegerType *maskTypeOf(llvm::Type *scalar);
  Lane clean(llvm::Type *scalar);
  Lanes cleanLanes(llvm::Type *type);
  /// With a cause, all of its bits are undefined.
  Lane whole(Value *cause, llvm::Type *scalar);
  /// Keeps of `cause` only poison, and what the exact `mask` has bits left for.
  Lane partial(Value *cause, Value *mask);
  /// The result of an operation that may mix all bits, and may as well give the same for any.
  Lane mixed(llvm::ArrayRef<Lane> inputs, llvm::Type *scalar);
  Lane pick(Value *condition, const Lane &a, const Lane &b);
  /// Some bits of the integer that these make up, the lowest first. Bits past its end are defined.
  Lane slice(llvm::ArrayRef<Lane> parts, uint64_t firstBit, unsigned bits);

  /// These two lead from a scalar to the integer with its bits, and back. They differ from a copy
  /// where that is a NaN.
  Lane asInteger(const Lane &lane, Value *scalar);
  Lane fromInteger(const Lane &lane, Value *scalar);

  /// Whether it is known to equal clean(), for all that matters.
  bool saysNothing(const Lane &lane, const llvm::Type *scalar) const {
    return lane.isClean() && (!isSource || !scalar->isFloatingPointTy() || isZero(lane.mask));
  }
  Value *undefinedBits(const Lane &lane);
  Value *worse(Value *a, Value *b);
  Value *worstOf(llvm::ArrayRef<Lane> lanes);
  Value *isPoison(Value *cause) { return CreateIsNeg(cause); }
  Value *onlyPoison(Value *cause);
};

} // namespace irscope
