#pragma once

#include "replay/run/emulator/checks/ProductRegisters.h"
#include "replay/run/emulator/checks/Taint.h"
#include "replay/run/emulator/machine/ExecutionContext.h"
#include "replay/run/emulator/machine/SpinDetector.h"
#include "replay/run/emulator/machine/Vectors.h"
#include "replay/run/emulator/shadow/WarpShadow.h"

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace irscope::emulator {

class WarpRecorder;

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
  /// Of an access that is invalid.
  std::optional<uint64_t> address;
};

/// What some lanes wait for.
struct Stall {
  struct Reason {
    std::string text;
    /// Of the stalls of a deadlock, the one with the highest is likeliest to be its cause.
    int weight = 0;
  };

  const Instruction *instruction = nullptr;
  unsigned lane = 0;
  std::function<Reason()> explain;
};

/// Up to 32 threads, each with a program counter of its own. Lanes at the same instruction form a
/// group and step together. The group with the lowest address runs first, which with the order of
/// orderBlocks() lets lanes that parted meet again as early as they can.
class Warp {
public:
  enum class Stop {
    Finished,
    Yielded,   ///< It has looped for a while. Another warp may have what it waits for.
    Stalled,   ///< It has found that it must wait; see lastStall().
    AtBarrier, ///< Every lane that is left waits at the same barrier.
  };

  /// Both must outlive the warp.
  Warp(const Program &program, ExecutionContext &context);
  ~Warp();

  /// Begins the program afresh. The caller sets the special registers.
  void start(unsigned firstThread, LaneMask threads, const ThreadPlace &first = {});
  /// Throws LaneFailure.
  Stop run();
  /// Lets all lanes pass their barrier, with the result of a reduction.
  void leaveBarrier(uint64_t result);

  const Program &program() const { return program_; }
  ExecutionContext &context() { return context_; }
  /// Of its block in the cluster.
  unsigned rank() const { return rank_; }
  unsigned numberInBlock() const { return firstInBlock_ / warpSize; }
  /// Both are within the cluster.
  unsigned number() const { return firstThread_ / warpSize; }
  unsigned threadOf(unsigned lane) const { return firstThread_ + lane; }
  uint64_t *lanes(Slot slot) { return firstRegister_ + slot; }
  LaneMask liveLanes() const { return live_; }
  /// Where a lane waits, in a barrier or a warp-wide instruction.
  const Instruction &waitingAt(unsigned lane) const { return program_.code[waitingAt_[lane]]; }
  /// Those of `among` that wait where `lane` does.
  LaneMask waitingWith(unsigned lane, LaneMask among) const;
  /// The statement that ran last, or that failed, for a message.
  std::string describeCurrent() const;
  /// The same for a failure, with the line of the call where the statement itself has none.
  std::string describeCurrent(const LaneFailure &failure) const;
  FaultPlace placeOf(const LaneFailure &failure) const;

  Monitor &monitor() { return context_.monitor; }
  /// Throws LaneFailure once the run is past its limit.
  void spend(uint64_t steps) {
    context_.unreportedSteps += steps;
    if (context_.unreportedSteps >= stepBatch) [[unlikely]]
      reportSteps();
  }
  bool runsBackward() const { return runsBackward_; }
  bool inLockstep() const { return inLockstep_; }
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
  /// Says that they are waiting for another warp, which ends the turn at the next loop.
  void stall(unsigned lane, std::function<Stall::Reason()> explain);
  const Stall &lastStall() const { return stall_; }
  SpinDetector &spinDetector() { return spinDetector_; }
  void noteSignal() { context_.signalled = true; }
  uint64_t tick() { return clock_ += 64; }

  SharedMemory &shared() { return context_.shared; }
  AsynchronousState &asynchronous();
  /// These go with an atomic or volatile write and read, through which threads may take turns.
  /// `bases` holds each lane's value of the address register.
  void releaseAt(const Instruction &access, LaneMask mask, const uint64_t *bases);
  void acquireAt(const Instruction &access, LaneMask mask, const uint64_t *bases);
  void noteWrite(LaneMask mask, const Instruction &write) {
    context_.barrierChecks[rank_].noteWrite(firstInBlock_, mask, write);
    context_.stirred = true;
  }
  /// Null until the warp's first `wgmma.fence`.
  ProductRegisters *productRegisters() { return productRegisters_.get(); }
  void startProducts();
  /// Null until the warp reads undefined bits.
  Taint *taint() { return taint_.get(); }
  Taint &startTaint();
  /// Null unless the bundle is a Source or a Target.
  WarpShadow *shadow() { return shadow_.get(); }

  /// Whether the shadow or a recorder must be told of each such access.
  bool watches(Access access) const { return (shadow_ || recorder_) && isWatching(access); }
  void noteAccess(unsigned lane, Space space, uint64_t address, uint64_t bytes, Access access);
  /// Tells only the recorder.
  void recordAccess(unsigned lane, Space space, uint64_t address, uint64_t bytes, Access access);
  /// The first eight bytes.
  uint64_t valueIn(unsigned lane, const Place &place);

  struct Region {
    MemoryWindow window;
    /// Never Generic.
    Space space = Space::Global;
  };
  /// What holds all of an aligned access, in the addresses of `space`. Of a watched allocation it
  /// is only the part touched so far, so that an access beyond comes here too. Throws LaneFailure.
  INLINED Region locate(unsigned lane, Space space, uint64_t address, uint64_t bytes,
                        uint64_t alignment, Access access) {
    if ((space == Space::Global || space == Space::Generic) && (address & (alignment - 1)) == 0)
      for (const MemoryWindow &window : recentWindows_[access == Access::Write])
        if (const uint64_t offset = address - window.address;
            offset < window.bytes.size() && bytes <= window.bytes.size() - offset)
          return {window};
    return lookUp(lane, space, address, bytes, alignment, access);
  }
  /// A hint that global memory is about to be read.
  void prefetch(uint64_t address) const {
    for (const MemoryWindow &window : recentWindows_[0])
      if (address - window.address < window.bytes.size())
        return __builtin_prefetch(&window.bytes[address - window.address]);
  }
  /// What holds the byte at `address`.
  Result<Region> regionAt(unsigned lane, Space space, uint64_t address, Access access);

  /// Where an address of the Shared space lies in SharedMemory::data(), if it is in bounds.
  uint64_t sharedOffset(uint64_t address) const {
    return (address >> rankShift) * context_.shared.blockStride() + address % (1 << rankShift);
  }

  /// Poisoned local memory on top of the lane's stack.
  uint64_t pushLocal(unsigned lane, uint64_t bytes, uint64_t alignment);
  uint64_t stackTop(unsigned lane) const { return stacks_[lane].top; }
  size_t callDepth(unsigned lane) const { return stacks_[lane].calls.size(); }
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

  Stop runGroups();
  /// Gives false where the group has used up the warp's turn.
  bool runGroup(Group group);
  void prepareLoneSteps();
  /// Runs host code as far as its LoneSteps go, and gives the next instruction.
  const Instruction *runAlone(const Instruction *first);
  /// Counts the instructions from `stretch_` up to `end`, and begins a stretch at `next`.
  void endStretch(const Instruction *end, const Instruction *next = nullptr);
  void markReached(const Instruction *end) const;
  void reportSteps();
  LaneMask passGuard(const Instruction &instruction, LaneMask active);
  void countAccesses(const Instruction &instruction, LaneMask mask);
  void watch(const Instruction &instruction, LaneMask active, LaneMask passing);
  bool isWatching(Access access) const;
  void resumeRecording();
  void transfer(uint32_t pc, LaneMask mask);
  void makeReady(uint32_t pc, LaneMask mask);
  void resume(LaneMask mask);
  LaneMask memberMask(unsigned lane);
  void arriveAtWarpSync(uint32_t pc, LaneMask mask);
  void completeWarpSyncs();
  void runTogether(const Instruction &instruction, LaneMask members);
  Stop whyBlocked();

  Region lookUp(unsigned lane, Space space, uint64_t address, uint64_t bytes, uint64_t alignment,
                Access access);

  /// Both give the lane's next instruction.
  uint32_t call(unsigned lane, uint32_t pc);
  uint32_t returnFromCall(unsigned lane);
  void callExternal(unsigned lane, const DecodedFunction &callee, const CallSite &site);
  std::byte *bytesOf(unsigned lane, const Place &place);
  void gather(unsigned lane, const std::vector<Place> &places);
  void scatter(unsigned lane, const std::vector<Place> &places);
  template <typename Visit>
  void forChannels(const Instruction &access, LaneMask mask, const uint64_t *bases, Visit visit);
  /// In the addresses of `space`, which is not Generic or Global.
  MemoryWindow windowNear(unsigned lane, Space space, uint64_t address, bool generic);
  /// The block that an address in shared memory is nearest to, and its first address there.
  std::pair<unsigned, uint64_t> blockNear(uint64_t address, bool generic) const;
  std::string describeOffset(unsigned lane, Space space, uint64_t address);

  const Program &program_;
  ExecutionContext &context_;
  /// With room to start at a cache line.
  std::vector<uint64_t> registers_;
  uint64_t *firstRegister_;
  /// One for each instruction of host code.
  std::vector<LoneStep> loneSteps_;
  /// For reads and for writes. They stay valid until the next turn or external call.
  std::array<std::array<MemoryWindow, 4>, 2> recentWindows_{};
  unsigned windowCount_ = 0;
  bool keepsWindows_ = !program_.kernelFrees;
  const Instruction *current_ = nullptr;
  /// The running group has not jumped since here. Counting by stretches spares the inner loop.
  const Instruction *stretch_ = nullptr;
  bool runsBackward_;
  bool inLockstep_;
  unsigned firstThread_ = 0;
  unsigned firstInBlock_ = 0;
  unsigned rank_ = 0;
  std::unique_ptr<ProductRegisters> productRegisters_;
  /// A Taint, ProductRegisters or a recorder sees each instruction.
  bool watched_ = false;
  std::unique_ptr<Taint> taint_;
  std::unique_ptr<WarpShadow> shadow_;
  std::unique_ptr<WarpRecorder> recorder_;

  /// By falling address.
  std::vector<Group> ready_;
  /// Groups that poll memory, set aside until no other can run.
  std::vector<Group> deferred_;
  LaneMask live_ = 0;
  LaneMask inWarpSync_ = 0;
  LaneMask inBarrier_ = 0;
  std::array<uint32_t, warpSize> waitingAt_{};
  /// Backward branches that are left of the turn.
  unsigned loopsLeft_ = 0;
  bool polled_ = false;
  bool stalled_ = false;
  Stall stall_;
  SpinDetector spinDetector_;
  uint64_t clock_ = 0;

  std::vector<Stack> stacks_;
  bool stacksUsed_ = false;
  /// Arguments or results on their way between two frames.
  std::vector<std::byte> passing_;
};

} // namespace irscope::emulator
