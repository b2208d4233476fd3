// Operations on memory.

#include "replay/compile/instrument/TrackingRules.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::AllocaInst;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::Type;
using llvm::Value;
namespace Intrinsic = llvm::Intrinsic;

Value *bytesOf(Tracker &tracker, AllocaInst &alloca) {
  return tracker.CreateMul(
      tracker.CreateZExtOrTrunc(tracker.element(alloca.getArraySize(), 0), tracker.getInt64Ty()),
      tracker.getInt64(tracker.layout.getTypeAllocSize(alloca.getAllocatedType())));
}

/// Outside its lifetime an object reads as poison, and must not be written.
void renew(Tracker &tracker, AllocaInst &alloca, bool isAlive) {
  Value *cause =
      isAlive ? tracker.getInt32(shadow::unwritten) : tracker.poisonCause(shadow::deadFlag);
  fillLanes(tracker, &alloca, bytesOf(tracker, alloca), tracker.whole(cause, tracker.getInt8Ty()));
}

bool startsLifetime(const llvm::User *user) {
  const auto *mark = dyn_cast<llvm::LifetimeIntrinsic>(user);
  return mark && mark->getIntrinsicID() == Intrinsic::lifetime_start;
}

/// The emulator knows the bounds of a whole stack, and not those of its objects.
void checkAccess(Tracker &tracker, Value *address, Value *bytes) {
  tracker.requireDefined(tracker.choose(tracker.CreateIsNull(bytes), tracker.getInt32(0),
                                        tracker.laneOf(address).cause));
  auto *object = dyn_cast<AllocaInst>(llvm::getUnderlyingObject(address));
  if (!object || object->getType() != address->getType())
    return;
  Value *size = bytesOf(tracker, *object);
  int64_t offset = 0;
  if (llvm::GetPointerBaseWithConstantOffset(address, offset, tracker.layout) == object &&
      offset >= 0 &&
      Tracker::isOnes(
          tracker.CreateICmpULE(tracker.CreateAdd(bytes, tracker.getInt64(offset)), size)))
    return;
  tracker.pseudo(
      "shadow.bounds", {},
      {address, bytes, object, size, tracker.site("is out of bounds of its stack object")});
}

void checkAccess(Tracker &tracker, Value *address, Type *type) {
  checkAccess(tracker, address, tracker.getInt64(tracker.layout.getTypeStoreSize(type)));
}

Lanes update(Tracker &tracker, llvm::AtomicRMWInst &atomic) {
  Value *address = atomic.getPointerOperand();
  Type *type = atomic.getType();
  checkAccess(tracker, address, type);
  const Lanes old = loadLanes(tracker, type, address);
  Lanes stored = tracker.lanesOf(atomic.getValOperand());
  if (atomic.getOperation() != llvm::AtomicRMWInst::Xchg)
    for (auto [lane, before] : llvm::zip(stored, old))
      lane = tracker.mixed({lane, before}, type->getScalarType());
  tracker.moveAfter(atomic);
  // The back end widens a narrow one, and the emulator then writes only the bytes that change.
  if (const uint64_t bytes = tracker.layout.getTypeStoreSize(type); bytes < 4)
    fillLanes(tracker, address, tracker.getInt64(bytes), tracker.clean(tracker.getInt8Ty()));
  storeLanes(tracker, type, address, stored);
  return old;
}

Lanes swap(Tracker &tracker, llvm::AtomicCmpXchgInst &atomic) {
  Value *address = atomic.getPointerOperand();
  Type *type = atomic.getNewValOperand()->getType();
  checkAccess(tracker, address, type);
  const Lane old = loadLanes(tracker, type, address).front();
  tracker.moveAfter(atomic);
  const Lane outcome =
      tracker.mixed({old, tracker.laneOf(atomic.getCompareOperand())}, tracker.getInt1Ty());
  const Lane stored = tracker.pick(tracker.CreateExtractValue(&atomic, 1),
                                   tracker.laneOf(atomic.getNewValOperand()), old);
  storeLanes(tracker, type, address,
             {tracker.pick(tracker.CreateIsNull(outcome.cause), stored,
                           tracker.whole(outcome.cause, type))});
  return {old, outcome};
}

void copyOrFill(Tracker &tracker, llvm::MemIntrinsic &call) {
  tracker.requireDefined(tracker.laneOf(call.getLength()).cause);
  Value *bytes =
      tracker.CreateZExtOrTrunc(tracker.element(call.getLength(), 0), tracker.getInt64Ty());
  checkAccess(tracker, call.getRawDest(), bytes);
  if (auto *fill = dyn_cast<llvm::MemSetInst>(&call)) {
    tracker.moveAfter(call);
    if (const Lane lane = tracker.laneOf(fill->getValue()); !lane.isClean())
      fillLanes(tracker, call.getRawDest(), bytes, lane);
    return;
  }
  Value *source = llvm::cast<llvm::MemTransferInst>(call).getRawSource();
  checkAccess(tracker, source, bytes);
  // For host code the runner copies, and takes the shadow along.
  if (tracker.side == CodeSide::Host)
    return;
  saveLanes(tracker, source, bytes);
  tracker.moveAfter(call);
  restoreLanes(tracker, call.getRawDest());
}

/// Its operands are an address, a mask and the values for lanes that are off, or for a store the
/// values, an address and a mask.
Lanes maskedAccess(Tracker &tracker, llvm::IntrinsicInst &call, bool isPacked) {
  const bool stores = call.getType()->isVoidTy();
  Value *addresses = call.getArgOperand(stores ? 1 : 0);
  Value *mask = call.getArgOperand(stores ? 2 : 1);
  Value *values = call.getArgOperand(stores ? 0 : 2);
  Type *scalar = values->getType()->getScalarType();
  const Lanes addressLanes = tracker.lanesOf(addresses);
  Lanes lanes = tracker.lanesOf(values);

  Value *cause = tracker.isSource ? tracker.worstOf(tracker.lanesOf(mask)) : tracker.getInt32(0);
  for (const size_t element : llvm::seq(lanes.size()))
    cause = tracker.worse(cause, tracker.choose(tracker.element(mask, element),
                                                addressLanes[element % addressLanes.size()].cause,
                                                tracker.getInt32(0)));
  tracker.requireDefined(cause);

  tracker.moveAfter(call);
  Value *position = tracker.getInt64(0);
  for (auto [element, lane] : llvm::enumerate(lanes)) {
    Value *isOn = tracker.element(mask, element);
    Value *address = tracker.element(addresses, element);
    if (!addresses->getType()->isVectorTy())
      address = tracker.CreateGEP(scalar, address, position);
    position = tracker.CreateAdd(position, isPacked ? tracker.CreateZExt(isOn, tracker.getInt64Ty())
                                                    : tracker.getInt64(1));
    if (stores)
      storeLanes(tracker, scalar, address, {tracker.pick(isOn, lane, tracker.clean(scalar))});
    else
      lane = tracker.pick(isOn, loadLanes(tracker, scalar, address).front(), lane);
  }
  return stores ? Lanes() : lanes;
}

void markInitialValue(Tracker &tracker, llvm::GlobalVariable &variable, llvm::Constant &part,
                      uint64_t byteOffset) {
  Type *type = part.getType();
  if (llvm::isa<llvm::UndefValue>(part))
    return fillLanes(tracker, tracker.CreatePtrAdd(&variable, tracker.getInt64(byteOffset)),
                     tracker.getInt64(tracker.layout.getTypeStoreSize(type)),
                     tracker.whole(tracker.getInt32(shadow::unwritten), tracker.getInt8Ty()));
  if (!llvm::isa<llvm::ConstantAggregate>(part) ||
      (type->isVectorTy() && type->getScalarSizeInBits() % 8 != 0))
    return;
  auto *structure = dyn_cast<llvm::StructType>(type);
  for (const llvm::Use &member : part.operands()) {
    const unsigned index = member.getOperandNo();
    const uint64_t offset = structure
                                ? tracker.layout.getStructLayout(structure)->getElementOffset(index)
                                : index * tracker.layout.getTypeAllocSize(member->getType());
    markInitialValue(tracker, variable, *llvm::cast<llvm::Constant>(member), byteOffset + offset);
  }
}

} // namespace

Lanes trackMemory(Tracker &tracker, Instruction &instruction) {
  if (auto *atomic = dyn_cast<llvm::AtomicRMWInst>(&instruction))
    return update(tracker, *atomic);
  if (auto *atomic = dyn_cast<llvm::AtomicCmpXchgInst>(&instruction))
    return swap(tracker, *atomic);
  if (auto *alloca = dyn_cast<AllocaInst>(&instruction)) {
    tracker.requireDefined(tracker.laneOf(alloca->getArraySize()).cause);
    tracker.moveAfter(instruction);
    renew(tracker, *alloca, llvm::none_of(alloca->users(), startsLifetime));
    return {};
  }
  Value *address = llvm::getLoadStorePointerOperand(&instruction);
  Type *type = llvm::getLoadStoreType(&instruction);
  checkAccess(tracker, address, type);
  tracker.moveAfter(instruction);
  if (llvm::isa<llvm::LoadInst>(instruction))
    return loadLanes(tracker, type, address);
  storeLanes(tracker, type, address, tracker.lanesOf(instruction.getOperand(0)));
  return {};
}

std::optional<Lanes> trackMemoryIntrinsic(Tracker &tracker, llvm::IntrinsicInst &call) {
  if (auto *intrinsic = dyn_cast<llvm::MemIntrinsic>(&call)) {
    copyOrFill(tracker, *intrinsic);
    return Lanes();
  }
  switch (call.getIntrinsicID()) {
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
    tracker.moveAfter(call);
    if (auto *alloca = dyn_cast<AllocaInst>(call.getArgOperand(0)))
      renew(tracker, *alloca, startsLifetime(&call));
    return Lanes();
  case Intrinsic::masked_load:
  case Intrinsic::masked_store:
  case Intrinsic::masked_gather:
  case Intrinsic::masked_scatter:
    return maskedAccess(tracker, call, false);
  case Intrinsic::masked_expandload:
  case Intrinsic::masked_compressstore:
    return maskedAccess(tracker, call, true);
  default:
    return std::nullopt;
  }
}

void markInitialValues(Tracker &tracker, llvm::Module &module) {
  for (llvm::GlobalVariable &variable : module.globals())
    if (variable.hasInitializer())
      markInitialValue(tracker, variable, *variable.getInitializer(), 0);
}

} // namespace irscope
