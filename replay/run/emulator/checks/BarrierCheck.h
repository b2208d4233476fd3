#pragma once

#include "replay/run/emulator/machine/Program.h"

#include <set>
#include <span>

namespace irscope::emulator {

/// Finds threads that go around a barrier which the whole block must reach.
///
/// A thread that exits early misses every later barrier too, and that is common and harmless. What
/// tells the two apart is that a thread which went around goes on to write memory in the code that
/// follows the barrier.
class BarrierCheck {
public:
  /// `program` must outlive it.
  BarrierCheck(const Program &program, unsigned threads);

  void startBlock();

  /// Notes a write to global or shared memory.
  void noteWrite(unsigned firstThread, LaneMask lanes, const Instruction &write) {
    if (!lastWrites_.empty())
      forLanes(lanes, [&](unsigned lane) { lastWrites_[firstThread + lane] = &write; });
  }

  struct Bypass {
    unsigned thread;
    const Instruction *write;
  };

  /// Call it when the block passes `barrier`. `live` has each warp's lanes that have not exited.
  std::optional<Bypass> pass(const Instruction &barrier, std::span<const LaneMask> live);

private:
  bool wentAround(const Instruction &barrier, const Instruction &write) const;

  const Program &program_;
  /// Of each thread, since the last barrier. Empty for a program with no barrier.
  std::vector<const Instruction *> lastWrites_;
  const Instruction *lastBarrier_ = nullptr;
  /// Barriers, each with the barrier before it and a write, that have been found harmless.
  std::set<std::array<const Instruction *, 3>> harmless_;
};

} // namespace irscope::emulator
