#pragma once

#include "replay/compile/instrument/Lanes.h"
#include "replay/compile/instrument/Sites.h"

namespace irscope {

/// Gives each value of one function its lanes, and checks them where LLVM demands a defined value.
/// It adds no branch, so the emulator's checks of barriers see the program's own control flow. The
/// rules are in the files that TrackingRules.h lists.
class Tracker : public LaneBuilder {
public:
  Tracker(llvm::Function &function, Sites &sites, bool isSource, CodeSide side);

  void run();

  const CodeSide side;

  /// Of an operand of the instruction at hand, or of an earlier value.
  Lanes lanesOf(Value *value);
  Lane laneOf(Value *scalar) { return lanesOf(scalar).front(); }
  void define(Value &value, Lanes lanes) { lanes_[&value] = std::move(lanes); }

  /// A rule begins before its instruction. What it builds from here on follows that.
  void moveAfter(llvm::Instruction &instruction) { SetInsertPoint(instruction.getNextNode()); }
  /// Messages name this instruction or argument from here on.
  void attributeTo(const Value &value);
  Value *poisonCause(shadow::Cause flags = 0);
  /// A number for "OPERATION `predicate`".
  Value *site(std::string_view predicate = {});

  /// `result`, or poison where the operation has broken its promise on these inputs.
  Lane poisonIf(Value *broken, const Lane &result, llvm::ArrayRef<Lane> inputs);
  /// These two end the run as undefined behaviour.
  void requireDefined(Value *cause);
  void failIf(Value *condition, std::string_view predicate);

private:
  const std::string &description();
  void findSuspects();
  void startPhi(llvm::PHINode &phi);
  void finishPhi(llvm::PHINode &phi, const Lanes &lanes);
  void addConstant(llvm::Constant &constant, Lanes &lanes);
  void track(llvm::Instruction &instruction);

  llvm::Function &function_;
  Sites &sites_;
  llvm::DenseMap<const Value *, Lanes> lanes_;
  /// The values that anything undefined can reach.
  llvm::DenseSet<const Value *> suspects_;
  std::vector<std::pair<llvm::PHINode *, Lanes>> openPhis_;
  /// The causes that the block at hand has checked.
  llvm::DenseSet<const Value *> checked_;
  const Value *current_ = nullptr;
  /// Of `current_`; empty until a site needs it.
  std::string description_;
};

} // namespace irscope
