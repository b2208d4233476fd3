// Intrinsics, inline assembly and library functions.

#include "replay/compile/instrument/TrackingRules.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>

namespace irscope {
namespace {

using llvm::IntrinsicInst;
using llvm::Type;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

Lanes allInputs(Tracker &tracker, llvm::CallInst &call) {
  Lanes inputs;
  for (Value *argument : call.args())
    inputs.append(tracker.lanesOf(argument));
  return inputs;
}

/// The rule for one element, given the lanes of its operands.
Lane resultOf(Tracker &tracker, IntrinsicInst &call, unsigned element, const Lanes &in,
              Type *scalar) {
  const auto operand = [&](unsigned index) {
    return tracker.element(call.getArgOperand(index), element);
  };
  const auto poisonOn = [&](const llvm::APInt &value) {
    return tracker.poisonIf(
        tracker.bitAnd(operand(1), tracker.CreateICmpEQ(operand(0), tracker.getInt(value))),
        tracker.mixed(in, scalar), in);
  };
  switch (const Intrinsic::ID id = call.getIntrinsicID()) {
  case Intrinsic::abs:
    return poisonOn(llvm::APInt::getSignedMinValue(in[0].bits()));
  case Intrinsic::ctlz:
  case Intrinsic::cttz:
    return poisonOn(llvm::APInt::getZero(in[0].bits()));
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
    return in[0];
  case Intrinsic::bswap:
  case Intrinsic::bitreverse:
    return {in[0].cause, tracker.CreateUnaryIntrinsic(id, in[0].mask), in[0].isExact};
  case Intrinsic::fshl:
  case Intrinsic::fshr:
    if (!in[2].isClean())
      return tracker.mixed(in, scalar);
    return tracker.partial(
        tracker.worstOf(in),
        tracker.CreateIntrinsic(
            scalar, id, {tracker.undefinedBits(in[0]), tracker.undefinedBits(in[1]), operand(2)}));
  case Intrinsic::copysign:
    return tracker.mixed({in[0], tracker.asInteger(in[1], operand(1))}, scalar);
  default:
    return tracker.mixed(in, scalar);
  }
}

Lanes elementwise(Tracker &tracker, IntrinsicInst &call) {
  tracker.moveAfter(call);
  std::vector<Lanes> operands;
  for (Value *argument : call.args())
    operands.push_back(tracker.lanesOf(argument));
  Lanes lanes;
  for (const auto [index, scalar] : llvm::enumerate(scalarsOf(call.getType()))) {
    // Some give two vectors, and some take a scalar beside vectors.
    Lanes inputs;
    for (const Lanes &operand : operands)
      if (!operand.empty())
        inputs.push_back(operand[index % operand.size()]);
    lanes.push_back(resultOf(tracker, call, index, inputs, scalar));
  }
  return lanes;
}

/// The lanes go the same way between threads as the value does.
Lanes shuffleAcrossWarp(Tracker &tracker, IntrinsicInst &call) {
  tracker.moveAfter(call);
  llvm::SmallVector<Value *> arguments(call.args());
  Value *&shuffled = arguments[arguments.size() - 3];
  Type *type = shuffled->getType();
  const Lane own = tracker.laneOf(shuffled);
  Lanes controls = allInputs(tracker, call);
  controls.erase(controls.end() - 3);

  const auto send = [&](Value *word) {
    if (llvm::isa<llvm::Constant>(word))
      return word;
    shuffled = tracker.CreateBitCast(word, type);
    Value *received = tracker.CreateCall(call.getCalledFunction(), arguments);
    tracker.allowErasingCall();
    if (received->getType()->isStructTy())
      received = tracker.CreateExtractValue(received, 0);
    return tracker.CreateBitCast(received, word->getType());
  };
  Lanes lanes = tracker.cleanLanes(call.getType());
  lanes[0] = {send(own.cause), send(own.mask)};
  if (Value *cause = tracker.worstOf(controls); tracker.isSource)
    for (Lane &lane : lanes)
      lane = tracker.pick(tracker.CreateIsNull(cause), lane,
                          tracker.whole(cause, lane.mask->getType()));
  return lanes;
}

Lanes subvector(Tracker &tracker, IntrinsicInst &call) {
  tracker.moveAfter(call);
  Lanes lanes = tracker.lanesOf(call.getArgOperand(0));
  const uint64_t first =
      llvm::cast<llvm::ConstantInt>(call.getArgOperand(call.arg_size() - 1))->getZExtValue();
  if (call.getIntrinsicID() == Intrinsic::vector_extract)
    return Lanes(llvm::ArrayRef(lanes).slice(first, scalarsOf(call.getType()).size()));
  llvm::copy(tracker.lanesOf(call.getArgOperand(1)), lanes.begin() + first);
  return lanes;
}

} // namespace

Lanes trackOpaque(Tracker &tracker, llvm::CallInst &call) {
  if (!tracker.isSource) {
    tracker.moveAfter(call);
    return tracker.cleanLanes(call.getType());
  }
  const auto *assembly = llvm::dyn_cast<llvm::InlineAsm>(call.getCalledOperand());
  const llvm::StringRef text =
      assembly ? assembly->getAsmString() : call.getCalledOperand()->getName();
  const bool reachesMemory =
      assembly ? text.contains('[')
               : !call.doesNotAccessMemory() && llvm::any_of(call.args(), [](const Value *each) {
                   return each->getType()->isPtrOrPtrVectorTy();
                 });
  const bool joinsWarp = llvm::any_of(std::array{".sync", "mma.", "matrix."},
                                      [&](auto mark) { return text.contains(mark); });
  const auto shared = [&](Value *cause) {
    if (!joinsWarp || llvm::isa<llvm::Constant>(cause))
      return cause;
    Value *worst = tracker.pseudo("shadow.spread", tracker.getInt32Ty(), cause)[0];
    tracker.allowErasingCall();
    return worst;
  };

  // The emulator sees which accesses happen. A predicate that is off, say, makes the rest harmless.
  Value *cause = shared(tracker.worstOf(allInputs(tracker, call)));
  if (reachesMemory)
    tracker.pseudo("shadow.open", {}, cause);
  tracker.moveAfter(call);
  if (reachesMemory)
    cause = shared(tracker.pseudo("shadow.close", tracker.getInt32Ty(), {})[0]);
  Lanes lanes;
  for (Type *scalar : scalarsOf(call.getType()))
    lanes.push_back(tracker.whole(cause, scalar));
  return lanes;
}

Lanes trackIntrinsic(Tracker &tracker, IntrinsicInst &call) {
  if (std::optional<Lanes> lanes = trackMemoryIntrinsic(tracker, call))
    return *lanes;
  const Intrinsic::ID id = call.getIntrinsicID();
  const llvm::StringRef name = call.getCalledFunction()->getName();
  if (id == Intrinsic::assume) {
    Value *condition = call.getArgOperand(0);
    tracker.requireDefined(tracker.laneOf(condition).cause);
    tracker.failIf(tracker.CreateNot(tracker.element(condition, 0)), "assumes what is false");
    return {};
  }
  if (call.isAssumeLikeIntrinsic() && call.getType()->isVoidTy())
    return {};
  if (id == Intrinsic::vector_extract || id == Intrinsic::vector_insert)
    return subvector(tracker, call);
  if (name.starts_with("llvm.nvvm.shfl."))
    return shuffleAcrossWarp(tracker, call);
  if (name.starts_with("llvm.vector.reduce.")) {
    tracker.moveAfter(call);
    return {tracker.mixed(allInputs(tracker, call), call.getType())};
  }
  if (llvm::isTriviallyScalarizable(id, nullptr) || id == Intrinsic::expect ||
      id == Intrinsic::expect_with_probability ||
      (!call.arg_empty() && llvm::propagatesPoison(call.getArgOperandUse(0))))
    return elementwise(tracker, call);
  return trackOpaque(tracker, call);
}

} // namespace irscope
