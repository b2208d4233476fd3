#pragma once

#include "replay/run/emulator/machine/FewBytes.h"
#include "replay/run/emulator/machine/Program.h"

#include <span>

namespace irscope::emulator {

/// Follows undefined bits, which come from unwritten shared memory, through one warp's registers
/// and stacks. Correct kernels read such bits and drop them, so only an output is a fault. A warp
/// has no Taint until its first such read.
///
/// No instruction has a rule of its own. One with undefined inputs is run several times, with other
/// values in their place, and the bits of its results that vary are undefined.
class Taint {
public:
  /// The read that undefined bits go back to.
  struct Source {
    /// The offset of a read of tensor memory.
    static constexpr uint32_t tensorMemory = ~uint32_t{0};

    uint32_t origin = 0;
    uint32_t offset = 0;
  };

  struct Mark {
    uint64_t bits = 0;
    Source source;
  };

  static constexpr unsigned trials = 6;
  /// `value` with something else in its `undefined` bits. `operand` tells inputs apart.
  static uint64_t standIn(unsigned trial, uint64_t operand, uint64_t value, uint64_t undefined);

  /// `warp` must outlive it.
  explicit Taint(Warp &warp);

  /// For the instruction that is running: all bits, where it runs only because of undefined ones.
  Mark markOf(Slot slot, unsigned lane) const;
  void mark(Slot slot, unsigned lane, const Mark &mark);

  /// The undefined bits of part of a lane's stack, and the source of the last that went there.
  std::byte *stackBits(unsigned lane, uint64_t offset, uint64_t bytes);
  Source &stackSource(unsigned lane) { return stacks_[lane].source; }
  void clearStackFrom(unsigned lane, uint64_t offset);

  /// As Warp::gather and Warp::scatter do for the values of a call.
  void gather(unsigned lane, const std::vector<Place> &places);
  void scatter(unsigned lane, const std::vector<Place> &places);
  /// The result of an external function is undefined if any gathered argument is.
  void giveResult(unsigned lane, const Place &result);

  /// Comes before every instruction. `passing` are the `active` lanes that its guard lets through.
  void enter(const Instruction &instruction, LaneMask active, LaneMask passing);
  void execute(const Instruction &instruction, LaneMask mask);
  /// For a warp-wide instruction, at which each lane may have operands of its own.
  void executeTogether(const Instruction &instruction, LaneMask members);

  /// Throws LaneFailure.
  [[noreturn]] void reportOutput(unsigned lane, const Source &source) const;

private:
  struct Operand {
    Slot slot;
    LaneMask lanes;
  };

  struct Stack {
    std::vector<std::byte> bits;
    Source source;
  };

  struct Passed {
    std::vector<std::byte> bits;
    Source source;
  };

  LaneMask &markedLanes(Slot slot) { return marked_[slot / warpSize]; }
  LaneMask markedLanes(Slot slot) const { return marked_[slot / warpSize]; }
  void addOperands(const Instruction &instruction, LaneMask lanes);
  void run(const Instruction &instruction, LaneMask mask);
  void probe(const Instruction &instruction, LaneMask mask);
  Source sourceOfInputs(unsigned lane) const;
  void doubt(Slot slot, uint64_t bits, LaneMask lanes);
  void branchBlindly(const Instruction &branch, unsigned lane, bool taken);
  void skip(const Instruction &instruction, unsigned lane);

  Warp &warp_;
  const Program &program_;
  /// One for each register.
  std::vector<LaneMask> marked_;
  /// Laid out as the registers are, and valid only for marked lanes.
  std::vector<Mark> marks_;
  std::array<Stack, warpSize> stacks_;
  std::vector<Passed> passing_;

  /// Lanes that branched on undefined bits, until they come to where both ways join.
  LaneMask blind_ = 0;
  std::array<uint32_t, warpSize> joins_{};
  /// Those, and the lanes whose guard or address is undefined in this instruction.
  LaneMask doubtful_ = 0;
  std::array<Source, warpSize> doubtSources_;

  std::vector<Operand> inputs_;
  std::vector<Operand> outputs_;
};

} // namespace irscope::emulator
