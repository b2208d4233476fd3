#pragma once

#include "replay/run/emulator/HostThread.h"
#include "replay/run/emulator/slice/Recorder.h"

namespace irscope::emulator {

/// Tells a Recorder what one warp does, and follows the writers of its registers.
class WarpRecorder {
public:
  /// Both must outlive it.
  WarpRecorder(Warp &warp, Recorder &recorder);

  /// Follows Warp::start.
  void start(const ThreadPlace &first);
  /// Whether the warp must now show each instruction. Comes before it runs, and after a launch.
  bool resume();
  /// Comes before the instruction runs for `passing`.
  void enter(const Instruction &instruction, LaneMask active, LaneMask passing);
  /// Takes the results of the last instruction.
  void finish();
  void fail(unsigned lane);

  /// Whether noteAccess() would do anything.
  bool watches(Access access) const { return access == Access::Write || recorder_.isLogging(); }
  void noteAccess(unsigned lane, Space space, uint64_t address, uint64_t bytes, Access access);

  /// These go with Warp's of the same names.
  void gather(const Instruction &at, unsigned lane, const std::vector<Place> &places);
  void scatter(unsigned lane, const std::vector<Place> &places);
  void save(unsigned lane, const std::vector<Slot> &slots);
  void restore(unsigned lane, const std::vector<Slot> &slots);
  /// After gather(). The second gives the call its result.
  void enterExternal(const Instruction &at, unsigned lane, size_t callee);
  void leaveExternal(unsigned lane, const std::vector<Place> &results);

private:
  struct Passed {
    Writer event = noWriter;
    /// Its read of the frame; 0 for a register.
    uint32_t read = 0;
  };

  /// Gives noWriter where the log has no room.
  Writer addEvent(const Instruction &instruction, Event::Kind kind, LaneMask lanes);
  void addReadings(Slot slot, LaneMask lanes);
  Writer addInstruction(const Instruction &instruction, Event::Kind kind, LaneMask lanes);
  uint32_t addAccess(Writer event, unsigned lane, uint64_t address, uint64_t bytes,
                     MemoryAccess::Kind kind);
  void noteSkippedStore(Writer event, const Instruction &store, LaneMask lanes);
  void noteSkippedStores(Writer event, const Instruction &branch, LaneMask lanes, bool isTaken);
  uint64_t placeOf(unsigned lane, Space space, uint64_t address) const;
  uint64_t placeOf(unsigned lane, const Place &place) const;
  uint32_t pcOf(const Instruction &instruction) const;

  Warp &warp_;
  Recorder &recorder_;
  ExecutionLog &log_;
  uint32_t run_ = 0;
  ThreadPlace first_;
  bool hasRun_ = false;
  /// Where it last ran without being logged.
  std::optional<Episode> gap_;
  /// Laid out as the register file is.
  std::vector<Writer> writers_;
  std::array<std::vector<Writer>, warpSize> saved_;
  /// The event whose accesses come now, and whether its results are still to be taken.
  Writer current_ = noWriter;
  bool isPending_ = false;
  uint32_t lastRead_ = 0;
  std::vector<Passed> passing_;
  bool isLookingAhead_ = false;
};

} // namespace irscope::emulator
