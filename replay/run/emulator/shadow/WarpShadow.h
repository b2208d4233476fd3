#pragma once

#include "replay/run/emulator/HostThread.h"
#include "replay/run/emulator/machine/Program.h"
#include "replay/run/emulator/shadow/ShadowMemory.h"

namespace irscope::emulator {

/// A warp's way to the shadow of every space, and what its threads keep between the
/// pseudo-instructions of instrumented code. It makes no access that another check would see.
class WarpShadow {
public:
  /// One word of an argument or a result, on its way through a call.
  struct Passed {
    shadow::Cause cause = 0;
    uint64_t mask = 0;
  };

  struct Thread {
    std::vector<ShadowCell> stack;
    std::vector<Passed> slots;
    /// Those of the source of a copy.
    std::vector<ShadowCell> saved;
    /// While the lane is open: the worst that it has read, and what it was opened with.
    shadow::Cause read = 0;
    shadow::Cause given = 0;
  };

  /// All must outlive it. `shared` belongs to the cluster.
  WarpShadow(Warp &warp, ShadowMemory &memory, std::vector<ShadowCell> &shared);

  ShadowMemory &memory() { return memory_; }
  Thread &thread(unsigned lane) { return threads_[lane]; }

  /// Empty where the bytes have no shadow, and so count as defined.
  ShadowCells cells(unsigned lane, Space space, uint64_t address, uint64_t bytes) {
    if (space == Space::Generic) {
      space = spaceOf(address);
      address -= windowBase(space);
    }
    return space == Space::Global ? memory_.cells(address, bytes)
                                  : cellsOnChip(lane, space, address, bytes);
  }
  /// A generic address that only cells() knows.
  static uint64_t addressOfParameter(uint64_t number);
  void clearStackFrom(unsigned lane, uint64_t offset);

  /// An ordinary write makes bytes defined. But in an open lane, which is running inline assembly
  /// or the like, it passes on what is undefined in the operands and in what has been read.
  LaneMask openLanes = 0;
  bool watches(Access access) const { return access == Access::Write || openLanes != 0; }
  /// Throws LaneFailure.
  void noteAccess(unsigned lane, Space space, uint64_t address, uint64_t bytes, Access access);

  /// Throws LaneFailure, as undefined behaviour.
  [[noreturn]] static void fail(unsigned lane, std::string_view what);

private:
  ShadowCells cellsOnChip(unsigned lane, Space space, uint64_t address, uint64_t bytes);

  Warp &warp_;
  ShadowMemory &memory_;
  std::vector<ShadowCell> &shared_;
  std::vector<Thread> threads_;
};

} // namespace irscope::emulator
