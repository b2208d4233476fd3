#pragma once

#include "replay/run/emulator/HostThread.h"
#include "replay/run/emulator/checks/BarrierCheck.h"
#include "replay/run/emulator/checks/SharedMemory.h"
#include "replay/run/emulator/checks/Taint.h"
#include "replay/run/emulator/machine/SpinDetector.h"
#include "replay/run/emulator/monitor/Monitor.h"
#include "replay/run/emulator/shadow/WarpShadow.h"

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace irscope::emulator {

/// What lies outside a warp: a block of a launch, or the host's environment.
class ExecutionContext {
public:
  /// `program` and `monitor` must outlive it.
  ExecutionContext(const Program &program, const Dim3 &block, uint32_t dynamicSharedBytes,
                   Monitor &monitor)
      : monitor(monitor), shared(program, block, dynamicSharedBytes),
        barrierCheck(program, block[0] * block[1] * block[2]) {}
  virtual ~ExecutionContext() = default;

  /// The global allocation that holds `address`.
  virtual Result<MemoryWindow> window(uint64_t address, Access access) = 0;
  virtual Result<uint64_t> call(const DecodedFunction &function,
                                std::span<const uint64_t> arguments, ThreadMemory &memory) = 0;

  Monitor &monitor;
  /// What the monitor has not counted yet. The context's owner reports the last of them.
  uint64_t unreportedSteps = 0;
  SharedMemory shared;
  /// Laid out as `shared` is. Empty unless the run has a shadow.
  std::vector<ShadowCell> sharedShadow;
  BarrierCheck barrierCheck;
  std::span<std::byte> constants;
  std::span<std::byte> parameters;
  /// For each thread.
  uint64_t stackByteLimit = 0;
  size_t callDepthLimit = 0;
  /// Of all its warps so far.
  WorkCounts work;
  /// Set by a write that another block may be waiting for.
  bool signalled = false;
};

/// Thrown out of Warp::run, which keeps every check for failure out of the inner loop.
struct LaneFailure {
  enum class Cause {
    Other,
    External, ///< The error is an external function's own.
    Race,
    UnwrittenMemory,
    Undefined, ///< The error names an operation of the stage, so the PTX would add nothing.
  };

  Error error;
  unsigned lane = 0;
  Cause cause = Cause::Other;
};

/// Up to 32 threads, each with a program counter of its own. Lanes at the same instruction form a
/// group and step together. The group with the lowest address runs first, which with the order of
/// orderBlocks() lets lanes that parted meet again as early as they can.
class Warp {
public:
  enum class Stop {
    Finished,
    Yielded,   ///< It has looped for a while. Another warp may have what it waits for.
    AtBarrier, ///< Every lane that is left waits at the same barrier.
  };

  /// Both must outlive the warp.
  Warp(const Program &program, ExecutionContext &context);

  /// Begins the program afresh. The caller sets the special registers.
  void start(unsigned firstThread, LaneMask threads);
  /// Throws LaneFailure.
  Stop run();
  /// Lets all lanes pass their barrier, with the result of a reduction.
  void leaveBarrier(uint64_t result);

  const Program &program() const { return program_; }
  /// Within the block.
  unsigned threadOf(unsigned lane) const { return firstThread_ + lane; }
  uint64_t *lanes(Slot slot) { return registers_.data() + slot; }
  LaneMask liveLanes() const { return live_; }
  /// Where a lane waits, in a barrier or a warp-wide instruction.
  const Instruction &waitingAt(unsigned lane) const { return program_.code[waitingAt_[lane]]; }
  /// Those of `among` that wait where `lane` does.
  LaneMask waitingWith(unsigned lane, LaneMask among) const;
  /// The statement that ran last, or that failed, for a message.
  std::string describeCurrent() const;

  Monitor &monitor() { return context_.monitor; }
  /// Throws LaneFailure once the run is past its limit.
  void spend(uint64_t steps) {
    context_.unreportedSteps += steps;
    if (context_.unreportedSteps >= stepBatch) [[unlikely]]
      reportSteps();
  }
  bool runsBackward() const { return runsBackward_; }
  /// As forLanes, in the order of the schedule.
  template <typename Visit> [[gnu::always_inline]] void inTurn(LaneMask mask, Visit visit) const {
    while (mask != 0) {
      const unsigned lane = runsBackward_ ? std::bit_width(mask) - 1 : std::countr_zero(mask);
      mask ^= laneBit(lane);
      visit(lane);
    }
  }

  /// Says that the running lanes may be waiting for another thread's store.
  void notePoll() { polled_ = true; }
  SpinDetector &spinDetector() { return spinDetector_; }
  void noteSignal() { context_.signalled = true; }
  uint64_t tick() { return clock_ += 64; }

  SharedMemory &shared() { return context_.shared; }
  /// These follow an atomic or volatile write and read, through which threads may take turns.
  void releaseFlags() { shared().order().release(number(), shared().order().flags()); }
  void acquireFlags() { shared().order().acquire(number(), shared().order().flags()); }
  void noteWrite(LaneMask mask, const Instruction &write) {
    context_.barrierCheck.noteWrite(firstThread_, mask, write);
  }
  /// Null until the warp reads undefined bits.
  Taint *taint() { return taint_.get(); }
  Taint &startTaint();
  /// Null unless the bundle is a Source or a Target.
  WarpShadow *shadow() { return shadow_.get(); }

  struct Region {
    MemoryWindow window;
    /// Never Generic.
    Space space = Space::Global;
  };
  /// What holds all of an aligned access, in the addresses of `space`. Of a watched allocation it
  /// is only the part touched so far, so that an access beyond comes here too. Throws LaneFailure.
  Region locate(unsigned lane, Space space, uint64_t address, uint64_t bytes, uint64_t alignment,
                Access access);
  /// What holds the byte at `address`.
  Result<Region> regionAt(unsigned lane, Space space, uint64_t address, Access access);

  /// Poisoned local memory on top of the lane's stack.
  uint64_t pushLocal(unsigned lane, uint64_t bytes, uint64_t alignment);
  uint64_t stackTop(unsigned lane) const { return stacks_[lane].top; }
  void popLocal(unsigned lane, uint64_t top);

  [[noreturn]] static void fault(unsigned lane, std::string message);
  /// Blames the instruction at which the lane waits.
  [[noreturn]] void faultWhereWaiting(unsigned lane, std::string message);

private:
  struct Group {
    uint32_t pc;
    LaneMask lanes;
  };

  struct CallRecord {
    uint32_t callPc;
    const DecodedFunction *callee;
    uint64_t previousTop;
    uint64_t frameEnd;
    bool savedRegisters;
  };

  struct Stack {
    std::vector<std::byte> local;
    uint64_t top = 0;
    std::vector<CallRecord> calls;
    std::vector<uint64_t> savedRegisters;
  };

  unsigned number() const { return firstThread_ / warpSize; }
  Stop runGroups();
  /// Gives false where the group has used up the warp's turn.
  bool runGroup(Group group, unsigned &loopsLeft);
  /// Counts the instructions from `stretch_` up to `end`, and begins a stretch at `next`.
  void endStretch(const Instruction *end, const Instruction *next = nullptr);
  void markReached(const Instruction *end) const;
  void reportSteps();
  LaneMask passGuard(const Instruction &instruction, LaneMask active);
  void countAccesses(const Instruction &instruction, LaneMask mask);
  void transfer(uint32_t pc, LaneMask mask);
  void makeReady(uint32_t pc, LaneMask mask);
  void resume(LaneMask mask);
  LaneMask memberMask(unsigned lane);
  void arriveAtWarpSync(uint32_t pc, LaneMask mask);
  void completeWarpSyncs();
  void runTogether(const Instruction &instruction, LaneMask members);
  Stop whyBlocked();

  /// Both give the lane's next instruction.
  uint32_t call(unsigned lane, uint32_t pc);
  uint32_t returnFromCall(unsigned lane);
  void callExternal(unsigned lane, const DecodedFunction &callee, const CallSite &site);
  std::byte *bytesOf(unsigned lane, const Place &place);
  void gather(unsigned lane, const std::vector<Place> &places);
  void scatter(unsigned lane, const std::vector<Place> &places);
  /// In the addresses of `space`, which is not Generic or Global.
  MemoryWindow windowNear(unsigned lane, Space space, uint64_t address);
  std::string describeOffset(unsigned lane, Space space, uint64_t address);

  const Program &program_;
  ExecutionContext &context_;
  std::vector<uint64_t> registers_;
  const Instruction *current_ = nullptr;
  /// The running group has not jumped since here. Counting by stretches spares the inner loop.
  const Instruction *stretch_ = nullptr;
  bool runsBackward_;
  unsigned firstThread_ = 0;
  std::unique_ptr<Taint> taint_;
  std::unique_ptr<WarpShadow> shadow_;

  /// By falling address.
  std::vector<Group> ready_;
  /// Groups that poll memory, set aside until no other can run.
  std::vector<Group> deferred_;
  LaneMask live_ = 0;
  LaneMask inWarpSync_ = 0;
  LaneMask inBarrier_ = 0;
  std::array<uint32_t, warpSize> waitingAt_{};
  bool polled_ = false;
  SpinDetector spinDetector_;
  uint64_t clock_ = 0;

  std::vector<Stack> stacks_;
  bool stacksUsed_ = false;
  /// Arguments or results on their way between two frames.
  std::vector<std::byte> passing_;
};

} // namespace irscope::emulator
