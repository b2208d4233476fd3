#pragma once

#include "replay/run/emulator/machine/Program.h"

namespace irscope::emulator {

/// Finds a warp's uses of the accumulators of a `wgmma` that it has not waited for. A compiler may
/// copy such a register, which ptxas then undoes, so a copy is no use but is as unfinished.
class ProductRegisters {
public:
  /// `program` must outlive it.
  explicit ProductRegisters(const Program &program)
      : program_(program), writers_(program.registerFileSize / warpSize) {}

  /// The product joins the group that is open.
  void start(const Instruction &product, uint32_t committedGroups);
  /// The first `groups` have finished.
  void finish(uint32_t groups) { finished_ = std::max(finished_, groups); }

  /// Comes before each instruction. Throws LaneFailure, for `lane`.
  void check(const Instruction &instruction, unsigned lane) {
    if (latest_ > finished_)
      follow(instruction, lane);
  }

private:
  struct Writer {
    /// From 1.
    uint32_t group = 0;
    uint32_t origin = 0;
  };

  void follow(const Instruction &instruction, unsigned lane);

  const Program &program_;
  /// For each register.
  std::vector<Writer> writers_;
  uint32_t latest_ = 0;
  uint32_t finished_ = 0;
};

} // namespace irscope::emulator
