#pragma once

#include "replay/run/emulator/slice/ExecutionLog.h"

#include <map>
#include <unordered_map>

namespace irscope::emulator {

/// Finds events and accesses in a log that has ended.
class LogIndex {
public:
  /// `log` must outlive it.
  explicit LogIndex(const ExecutionLog &log);

  /// The events in which a thread was at an instruction, in order.
  const std::vector<uint32_t> &visits(uint32_t warp, uint32_t pc, unsigned lane);
  /// The first write that was skipped at `address` between these accesses; else 0.
  uint32_t firstSkippedWrite(uint64_t address, uint32_t after, uint32_t before) const;
  /// Those of an event, in order.
  std::vector<uint32_t> accessesOf(uint32_t event, MemoryAccess::Kind kind) const;
  /// The instructions that write a register.
  const std::vector<uint32_t> &definitionsOf(const LoggedProgram &code, Slot slot);
  /// The first and the last event of each instruction.
  std::vector<uint32_t> samples() const;

private:
  struct Visits {
    std::vector<uint32_t> events;
    LaneMask always = allLanes;
    std::map<unsigned, std::vector<uint32_t>> byLane;
  };

  const ExecutionLog &log_;
  /// By warp and instruction.
  std::unordered_map<uint64_t, Visits> visits_;
  /// Addresses and the numbers of their accesses, sorted.
  std::vector<std::pair<uint64_t, uint32_t>> skippedWrites_;
  std::map<const LoggedProgram *, std::unordered_map<Slot, std::vector<uint32_t>>> definitions_;
};

} // namespace irscope::emulator
