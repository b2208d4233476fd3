#pragma once

#include "replay/run/emulator/machine/Program.h"

namespace irscope::emulator {

/// Which guarded branches decide whether an instruction runs.
class ControlFlow {
public:
  /// One way out of a branch.
  struct Edge {
    uint32_t branch = 0;
    bool isTaken = false;

    auto operator<=>(const Edge &) const = default;
  };

  explicit ControlFlow(const std::vector<Instruction> &code);

  uint32_t blockOf(uint32_t pc) const { return blockOf_[pc]; }
  /// The edges after which it is sure to run, while their branches have another way.
  std::span<const Edge> controllersOf(uint32_t pc) const { return controllers_[blockOf_[pc]]; }
  /// Their branches, and those that control them in turn; the nearest first, and not all of many.
  std::vector<uint32_t> enclosingBranches(uint32_t pc) const;
  /// Where the ways out of a branch meet again; past the code where they do not.
  uint32_t joinOf(uint32_t branch) const { return starts_[joins_[blockOf_[branch]]]; }

private:
  std::vector<uint32_t> blockOf_;
  /// The last stands for the end of every function.
  std::vector<uint32_t> starts_;
  /// Each block's immediate post-dominator.
  std::vector<uint32_t> joins_;
  std::vector<std::vector<Edge>> controllers_;
};

/// Whether it may leave the straight line, within its function or out of it.
constexpr bool jumps(const Instruction &instruction) {
  return instruction.control == Control::Branch || instruction.control == Control::Return ||
         instruction.control == Control::Exit;
}

} // namespace irscope::emulator
