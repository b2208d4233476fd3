// Operations that move elements, members or bits, and compute nothing.

#include "replay/compile/instrument/TrackingRules.h"

namespace irscope {
namespace {

using llvm::cast;
using llvm::Instruction;
using llvm::Type;
using llvm::Value;

size_t firstLaneOf(Type *type, llvm::ArrayRef<unsigned> indices) {
  size_t first = 0;
  for (const unsigned index : indices) {
    if (type->isArrayTy())
      first += index * scalarsOf(type->getArrayElementType()).size();
    else
      for (Type *member : type->subtypes().take_front(index))
        first += scalarsOf(member).size();
    type = llvm::ExtractValueInst::getIndexedType(type, index);
  }
  return first;
}

/// `lane`, given that `choice` has picked it.
Lane chosenBy(Tracker &tracker, const Lane &choice, const Lane &lane) {
  if (choice.isClean())
    return lane;
  // All choices might give the same.
  const Lane doubtful =
      tracker.mixed(tracker.isSource ? Lanes{choice, lane} : Lanes{choice}, lane.mask->getType());
  return tracker.pick(tracker.CreateIsNull(choice.cause), lane, doubtful);
}

/// The index of an element, which is poison beyond `count`.
std::pair<Value *, Lane> indexOf(Tracker &tracker, Value *operand, size_t count) {
  Value *index = tracker.element(operand, 0);
  if (index->getType()->getIntegerBitWidth() < 32)
    index = tracker.CreateZExt(index, tracker.getInt32Ty());
  const Lane lane = tracker.laneOf(operand);
  Value *isBeyond = tracker.CreateICmpUGE(index, llvm::ConstantInt::get(index->getType(), count));
  return {index, tracker.poisonIf(isBeyond, lane, lane)};
}

Value *isAt(Tracker &tracker, Value *index, size_t element) {
  return tracker.CreateICmpEQ(index, llvm::ConstantInt::get(index->getType(), element));
}

Lane extractElement(Tracker &tracker, Instruction &extract, const Lanes &vector) {
  const auto [index, choice] = indexOf(tracker, extract.getOperand(1), vector.size());
  if (const auto *constant = llvm::dyn_cast<llvm::ConstantInt>(index))
    return chosenBy(tracker, choice, vector[constant->getLimitedValue(vector.size() - 1)]);
  Lane lane = vector.front();
  for (const size_t element : llvm::seq<size_t>(1, vector.size()))
    lane = tracker.pick(isAt(tracker, index, element), vector[element], lane);
  return chosenBy(tracker, choice, lane);
}

Lanes insertElement(Tracker &tracker, Instruction &insert, Lanes vector) {
  const Lane inserted = tracker.laneOf(insert.getOperand(1));
  const auto [index, choice] = indexOf(tracker, insert.getOperand(2), vector.size());
  for (auto [element, lane] : llvm::enumerate(vector))
    lane = chosenBy(tracker, choice, tracker.pick(isAt(tracker, index, element), inserted, lane));
  return vector;
}

Lanes shuffle(Tracker &tracker, llvm::ShuffleVectorInst &shuffle, Lanes both) {
  both.append(tracker.lanesOf(shuffle.getOperand(1)));
  Lanes lanes;
  for (const int index : shuffle.getShuffleMask())
    lanes.push_back(index >= 0 ? both[index]
                               : tracker.whole(tracker.poisonCause(), both[0].mask->getType()));
  return lanes;
}

Lanes select(Tracker &tracker, Instruction &select, const Lanes &choices) {
  Lanes lanes = tracker.lanesOf(select.getOperand(1));
  const Lanes others = tracker.lanesOf(select.getOperand(2));
  for (auto [element, lane] : llvm::enumerate(lanes))
    lane = chosenBy(
        tracker, choices[element % choices.size()],
        tracker.pick(tracker.element(select.getOperand(0), element), lane, others[element]));
  return lanes;
}

Lanes bitCast(Tracker &tracker, Instruction &bitCast, Lanes parts) {
  Type *scalar = bitCast.getType()->getScalarType();
  if (scalar == bitCast.getOperand(0)->getType()->getScalarType())
    return parts;
  for (auto [element, part] : llvm::enumerate(parts))
    part = tracker.asInteger(part, tracker.element(bitCast.getOperand(0), element));
  Lanes lanes = tracker.cleanLanes(bitCast.getType());
  for (auto [element, lane] : llvm::enumerate(lanes))
    lane = tracker.fromInteger(tracker.slice(parts, element * lane.bits(), lane.bits()),
                               tracker.element(&bitCast, element));
  return lanes;
}

/// A Source's frozen value may be any, so no other stage has to match it. But it is no poison.
Lanes freeze(Tracker &tracker, Instruction &freeze, Lanes lanes) {
  if (!tracker.isSource)
    return tracker.cleanLanes(freeze.getType());
  for (Lane &lane : lanes)
    lane.cause = tracker.bitAnd(lane.cause, tracker.getInt32(~shadow::poisonFlag));
  return lanes;
}

} // namespace

Lanes trackRearrangement(Tracker &tracker, Instruction &instruction) {
  tracker.moveAfter(instruction);
  Type *type = instruction.getOperand(0)->getType();
  Lanes first = tracker.lanesOf(instruction.getOperand(0));
  switch (instruction.getOpcode()) {
  case Instruction::ExtractElement:
    return {extractElement(tracker, instruction, first)};
  case Instruction::InsertElement:
    return insertElement(tracker, instruction, std::move(first));
  case Instruction::ShuffleVector:
    return shuffle(tracker, cast<llvm::ShuffleVectorInst>(instruction), std::move(first));
  case Instruction::ExtractValue:
    return Lanes(llvm::ArrayRef(first).slice(
        firstLaneOf(type, cast<llvm::ExtractValueInst>(instruction).getIndices()),
        scalarsOf(instruction.getType()).size()));
  case Instruction::InsertValue:
    llvm::copy(tracker.lanesOf(instruction.getOperand(1)),
               first.begin() +
                   firstLaneOf(type, cast<llvm::InsertValueInst>(instruction).getIndices()));
    return first;
  case Instruction::Select:
    return select(tracker, instruction, first);
  case Instruction::BitCast:
    return bitCast(tracker, instruction, std::move(first));
  default:
    return freeze(tracker, instruction, std::move(first));
  }
}

} // namespace irscope
