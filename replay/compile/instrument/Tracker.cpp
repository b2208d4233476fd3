#include "replay/compile/instrument/Tracker.h"

#include "replay/compile/Locations.h"
#include "replay/compile/instrument/TrackingRules.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace irscope {
namespace {

using llvm::dyn_cast;
using llvm::Instruction;
using llvm::isa;
using llvm::Value;

bool holdsUndefined(const Value *value) {
  return isa<llvm::UndefValue>(value) ||
         (isa<llvm::ConstantAggregate>(value) &&
          llvm::any_of(llvm::cast<llvm::Constant>(value)->operand_values(), holdsUndefined));
}

bool mayStartUndefined(const Instruction &instruction) {
  const bool showsNanBits = isa<llvm::BitCastInst, llvm::CallInst>(instruction) &&
                            instruction.getOperand(0)->getType()->isFPOrFPVectorTy();
  return showsNanBits || llvm::any_of(instruction.operand_values(), holdsUndefined) ||
         llvm::canCreateUndefOrPoison(llvm::cast<llvm::Operator>(&instruction));
}

/// The back end refuses these anyway.
bool isScalable(const Instruction &instruction) {
  return instruction.getType()->isScalableTy() ||
         llvm::any_of(instruction.operand_values(),
                      [](const Value *operand) { return operand->getType()->isScalableTy(); });
}

uint32_t lineOf(const Value *value) {
  const auto *instruction = dyn_cast<Instruction>(value);
  return instruction ? stageLineOf(*instruction) : 0;
}

} // namespace

Tracker::Tracker(llvm::Function &function, Sites &sites, bool isSource, CodeSide side)
    : LaneBuilder(function.getDataLayout(), function.getContext(), isSource), side(side),
      function_(function), sites_(sites) {}

void Tracker::run() {
  sites_.enter(function_);
  findSuspects();
  // Definitions come before their uses, and unreachable code is left out.
  std::vector<Instruction *> instructions;
  for (llvm::BasicBlock *block : llvm::ReversePostOrderTraversal(&function_))
    llvm::append_range(instructions, llvm::make_pointer_range(*block));

  SetInsertPoint(instructions.front());
  if (function_.getName() == llvm::StringRef(hostMainName))
    markInitialValues(*this, *function_.getParent());
  trackArguments(*this, function_);
  for (Instruction *instruction : instructions) {
    if (instruction->getParent() != GetInsertBlock())
      checked_.clear();
    attributeTo(*instruction);
    SetInsertPoint(instruction);
    if (!isScalable(*instruction))
      track(*instruction);
  }
  for (const auto &[phi, lanes] : openPhis_)
    finishPhi(*phi, lanes);
  sweep();
}

void Tracker::findSuspects() {
  std::vector<const Value *> open;
  for (const llvm::Argument &argument : function_.args())
    if (!argument.hasAttribute(llvm::Attribute::NoUndef))
      open.push_back(&argument);
  for (const Instruction &instruction : llvm::instructions(function_))
    if (mayStartUndefined(instruction))
      open.push_back(&instruction);
  while (!open.empty()) {
    const Value *value = open.back();
    open.pop_back();
    if (suspects_.insert(value).second)
      llvm::append_range(open, value->users());
  }
}

void Tracker::track(Instruction &instruction) {
  Lanes lanes;
  if (auto *phi = dyn_cast<llvm::PHINode>(&instruction)) {
    startPhi(*phi);
    lanes = lanesOf(phi);
    SetInsertPoint(phi->getParent()->getFirstInsertionPt());
  } else if (auto *exit = dyn_cast<llvm::ReturnInst>(&instruction)) {
    trackReturn(*this, *exit);
  } else if (isa<llvm::UnreachableInst>(instruction)) {
    failIf(getTrue(), "is reached");
  } else if (isa<llvm::BranchInst, llvm::SwitchInst, llvm::IndirectBrInst>(instruction)) {
    requireDefined(worstOf(lanesOf(instruction.getOperand(0))));
  } else if (auto *call = dyn_cast<llvm::CallInst>(&instruction)) {
    lanes = trackCall(*this, *call);
  } else if (isa<llvm::AllocaInst, llvm::LoadInst, llvm::StoreInst, llvm::AtomicRMWInst,
                 llvm::AtomicCmpXchgInst>(instruction)) {
    lanes = trackMemory(*this, instruction);
  } else if (isa<llvm::ExtractElementInst, llvm::InsertElementInst, llvm::ShuffleVectorInst,
                 llvm::ExtractValueInst, llvm::InsertValueInst, llvm::BitCastInst, llvm::SelectInst,
                 llvm::FreezeInst>(instruction)) {
    lanes = trackRearrangement(*this, instruction);
  } else if (isa<llvm::UnaryOperator, llvm::BinaryOperator, llvm::CastInst, llvm::CmpInst,
                 llvm::GetElementPtrInst>(instruction)) {
    lanes = trackElementwise(*this, instruction);
  }
  if (lanes.empty())
    return;
  applyFloatFlags(*this, instruction, lanes);
  applyMetadata(*this, instruction, lanes);
  define(instruction, std::move(lanes));
}

void Tracker::startPhi(llvm::PHINode &phi) {
  Lanes lanes;
  for (llvm::Type *scalar : scalarsOf(phi.getType())) {
    Lane &lane = lanes.emplace_back(whole(getInt32(0), scalar));
    if (suspects_.contains(&phi))
      lane.cause = CreatePHI(getInt32Ty(), phi.getNumIncomingValues());
    if (suspects_.contains(&phi) || scalar->isFloatingPointTy())
      lane.mask = CreatePHI(lane.mask->getType(), phi.getNumIncomingValues());
  }
  openPhis_.emplace_back(&phi, lanes);
  define(phi, std::move(lanes));
}

void Tracker::finishPhi(llvm::PHINode &phi, const Lanes &lanes) {
  attributeTo(phi);
  const llvm::SmallVector<llvm::Type *> scalars = scalarsOf(phi.getType());
  for (const auto [value, block] : llvm::zip(phi.incoming_values(), phi.blocks())) {
    const Lanes incoming = lanesOf(value);
    for (const auto [lane, from, scalar] : llvm::zip(lanes, incoming, scalars)) {
      // With the same constant on all edges, the phi of the mask folds.
      const bool isFree = from.isClean() && !scalar->isFloatingPointTy();
      if (auto *cause = dyn_cast<llvm::PHINode>(lane.cause))
        cause->addIncoming(from.cause, block);
      if (auto *mask = dyn_cast<llvm::PHINode>(lane.mask))
        mask->addIncoming(isFree ? llvm::Constant::getAllOnesValue(mask->getType()) : from.mask,
                          block);
    }
  }
}

Lanes Tracker::lanesOf(Value *value) {
  if (const auto known = lanes_.find(value); known != lanes_.end())
    return known->second;
  if (!holdsUndefined(value))
    return cleanLanes(value->getType());
  Lanes lanes;
  addConstant(*llvm::cast<llvm::Constant>(value), lanes);
  return lanes;
}

void Tracker::addConstant(llvm::Constant &constant, Lanes &lanes) {
  if (isa<llvm::ConstantAggregate>(constant)) {
    for (Value *member : constant.operand_values())
      addConstant(*llvm::cast<llvm::Constant>(member), lanes);
  } else if (isa<llvm::UndefValue>(constant)) {
    Value *cause = isa<llvm::PoisonValue>(constant) ? poisonCause() : site();
    for (llvm::Type *scalar : scalarsOf(constant.getType()))
      lanes.push_back(whole(cause, scalar));
  } else {
    lanes.append(cleanLanes(constant.getType()));
  }
}

void Tracker::attributeTo(const Value &value) {
  current_ = &value;
  description_.clear();
}

const std::string &Tracker::description() {
  if (description_.empty())
    description_ = sites_.describe(*current_);
  return description_;
}

Value *Tracker::site(std::string_view predicate) {
  return getInt32(
      sites_.add(predicate.empty() ? description() : fmt::format("{} {}", description(), predicate),
                 0, lineOf(current_)));
}

Value *Tracker::poisonCause(shadow::Cause flags) {
  return getInt32(sites_.add(description(), shadow::poisonFlag, lineOf(current_)) | flags);
}

Lane Tracker::poisonIf(Value *broken, const Lane &result, llvm::ArrayRef<Lane> inputs) {
  if (isZero(broken))
    return result;
  // Earlier poison keeps its cause. In a Target, undefined inputs might as well keep the promise.
  Value *earlier = worstOf(inputs);
  broken = bitAnd(broken, isSource ? CreateIsNotNeg(earlier) : CreateIsNull(earlier));
  const Lane poison = whole(poisonCause(), result.mask->getType());
  if (result.isClean())
    return {choose(broken, poison.cause, result.cause), poison.mask};
  Lane lane = pick(broken, poison, result);
  lane.isExact = result.isExact;
  return lane;
}

void Tracker::requireDefined(Value *cause) {
  if (!isZero(cause) && checked_.insert(cause).second)
    pseudo("shadow.check", {}, {cause, site()});
}

void Tracker::failIf(Value *condition, std::string_view predicate) {
  if (!isZero(condition))
    pseudo("shadow.fail", {}, {condition, site(predicate)});
}

} // namespace irscope
