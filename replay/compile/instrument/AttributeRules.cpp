// What attributes and metadata promise about a value.

#include "replay/compile/instrument/TrackingRules.h"

#include <llvm/IR/ConstantRange.h>

namespace irscope {
namespace {

using llvm::Attribute;
using llvm::LLVMContext;
using llvm::Value;

struct ValuePromises {
  /// It lies in one of them.
  llvm::SmallVector<llvm::ConstantRange, 1> ranges;
  llvm::FPClassTest excludedClasses = llvm::fcNone;
  bool isNonNull = false;
  bool isDefined = false;
};

Value *breaks(Tracker &tracker, const ValuePromises &promises, Value *scalar) {
  llvm::Type *type = scalar->getType();
  // The first variable in shared memory, say, has the address zero.
  if (promises.isNonNull && type->isPointerTy() && type->getPointerAddressSpace() <= 1)
    return tracker.CreateIsNull(scalar);
  if (promises.excludedClasses != llvm::fcNone && type->isFloatingPointTy())
    return tracker.createIsFPClass(scalar, promises.excludedClasses);
  Value *outside = tracker.getInt1(!promises.ranges.empty());
  for (const llvm::ConstantRange &range : promises.ranges)
    outside = tracker.bitAnd(
        outside, tracker.CreateICmpUGE(tracker.CreateSub(scalar, tracker.getInt(range.getLower())),
                                       tracker.getInt(range.getUpper() - range.getLower())));
  return outside;
}

void apply(Tracker &tracker, const ValuePromises &promises, Value *value, Lanes &lanes) {
  if (!value->getType()->isAggregateType() &&
      (promises.isNonNull || promises.excludedClasses != llvm::fcNone || !promises.ranges.empty()))
    for (auto [element, lane] : llvm::enumerate(lanes))
      lane =
          tracker.poisonIf(breaks(tracker, promises, tracker.element(value, element)), lane, lane);
  if (promises.isDefined)
    requireDefined(tracker, lanes);
}

} // namespace

void requireDefined(Tracker &tracker, Lanes &lanes) {
  tracker.requireDefined(tracker.worstOf(lanes));
  for (Lane &lane : lanes)
    lane = {tracker.getInt32(0), lane.mask};
}

void applyAttributes(Tracker &tracker, llvm::AttributeSet attributes, Value *value, Lanes &lanes) {
  ValuePromises promises{.excludedClasses = attributes.getNoFPClass(),
                         .isNonNull = attributes.hasAttribute(Attribute::NonNull),
                         .isDefined = attributes.hasAttribute(Attribute::NoUndef)};
  if (attributes.hasAttribute(Attribute::Range))
    promises.ranges.push_back(attributes.getAttribute(Attribute::Range).getRange());
  apply(tracker, promises, value, lanes);
}

void applyMetadata(Tracker &tracker, llvm::Instruction &instruction, Lanes &lanes) {
  const auto numberAt = [](const llvm::MDNode *node, unsigned index) {
    return llvm::mdconst::extract<llvm::ConstantInt>(node->getOperand(index))->getValue();
  };
  ValuePromises promises{.isNonNull = instruction.hasMetadata(LLVMContext::MD_nonnull),
                         .isDefined = instruction.hasMetadata(LLVMContext::MD_noundef)};
  if (const llvm::MDNode *bounds = instruction.getMetadata(LLVMContext::MD_range))
    for (unsigned index = 0; index < bounds->getNumOperands(); index += 2)
      promises.ranges.emplace_back(numberAt(bounds, index), numberAt(bounds, index + 1));
  if (const llvm::MDNode *classes = instruction.getMetadata("nofpclass"))
    promises.excludedClasses = static_cast<llvm::FPClassTest>(numberAt(classes, 0).getZExtValue());
  apply(tracker, promises, &instruction, lanes);
}

} // namespace irscope
