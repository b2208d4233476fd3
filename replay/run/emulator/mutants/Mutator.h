#pragma once

#include "replay/bundle/Mutants.h"
#include "replay/run/emulator/machine/Program.h"

#include <deque>
#include <map>

namespace irscope::emulator {

/// Runs the mutants of a program. When the run first comes to a tap of one, the process forks, and
/// the child goes on as that mutant. So all share the decoding, and the work up to there. The run
/// must use one thread.
class Mutator {
public:
  /// Above every number that a compile gives.
  static constexpr uint32_t tapLimit = 1 << 26;

  /// They must outlive it.
  explicit Mutator(const std::vector<Mutant> &mutants);

  /// Notes that the run has come to a tap. Says whether that needs pass().
  bool reach(uint32_t tap) {
    if (tap >= isReached_.size() && tap < tapLimit)
      isReached_.resize(tap + 1);
    if (tap < isReached_.size())
      isReached_[tap] = true;
    return tap < isAt_.size() && isAt_[tap];
  }
  /// Follows the tap's own work.
  void pass(Warp &warp, const Instruction &tap, LaneMask mask);
  /// At the end of the run. In a mutant's process it does not return.
  std::vector<MutantResult> finish(bool isRight);

private:
  struct Child {
    size_t mutant = 0;
    int process = 0;
    /// The end of a pipe, on which it sends its result.
    int input = 0;
  };

  void forkFor(uint32_t tap);
  void become(size_t mutant);
  void collectOldest();
  const uint64_t *valuesOf(Warp &warp, uint32_t tap);
  void note(Warp &warp, const Instruction &tap, LaneMask mask);

  const std::vector<Mutant> &mutants_;
  /// The taps that need pass().
  std::vector<bool> isAt_;
  std::vector<bool> isReached_;
  /// By tap, the mutants that have it, of which only those that have not begun count.
  std::multimap<uint32_t, size_t> waiting_;
  std::vector<bool> hasBegun_;
  std::deque<Child> children_;
  std::vector<MutantResult> results_;

  /// These are of a mutant's process.
  int output_ = -1;
  std::map<uint32_t, const Patch *> patches_;
  std::vector<uint32_t> watched_;
  std::vector<TapValue> values_;
  std::map<std::pair<const Program *, uint32_t>, Slot> slots_;
};

} // namespace irscope::emulator
