#pragma once

#include "replay/run/devices/Device.h"
#include "replay/run/emulator/device/GlobalMemory.h"
#include "replay/run/emulator/machine/Warp.h"

#include <atomic>
#include <memory>
#include <utility>

namespace irscope::emulator {

/// What all blocks of a launch share.
struct LaunchState {
  const Program &program;
  const LaunchRequest &request;
  GlobalMemory &memory;
  Monitor &monitor;
  std::span<std::byte> constants;
  std::span<std::byte> parameters;
  /// Blocks from this one on need not run: it is the count of blocks, or the first that failed.
  std::atomic<uint64_t> blockEnd;
  std::atomic<size_t> printedBytes = 0;
};

/// Runs one block after another on one host thread, and keeps their warps and shared memory from
/// one to the next.
class BlockRunner final : private ExecutionContext {
public:
  /// `launch` must outlive the runner.
  explicit BlockRunner(LaunchState &launch);

  enum class Progress {
    Finished, ///< Or given up, since an earlier block has failed.
    Moved,    ///< It seems to wait now, but has written what another block may wait for.
    Waiting,
  };

  /// Blocks are numbered in the order of the schedule, with x fastest.
  void start(uint64_t block);
  uint64_t block() const { return block_; }
  /// Runs the block until it ends, or seems to wait for another.
  Result<Progress> resume();
  /// What has been printed since the last call.
  std::string takePrinted() { return std::exchange(printed_, {}); }
  using ExecutionContext::unreportedSteps;
  using ExecutionContext::work;

private:
  enum class State { Unstarted, Runnable, Waiting, Finished };

  struct WarpSlot {
    State state = State::Unstarted;
    std::unique_ptr<Warp> warp;
  };

  struct Barrier {
    /// One bit for each warp.
    uint32_t waiting = 0;
    unsigned arrivedWarps = 0;
    /// Zero for all that have not exited.
    unsigned expectedWarps = 0;
    BarrierKind kind = BarrierKind::Sync;
    unsigned threads = 0;
    unsigned ayes = 0;
    /// Where the whole block must meet, if it must, and the first thread to wait there.
    const Instruction *instruction = nullptr;
    unsigned firstThread = 0;
    ThreadOrder::VectorClock clock{};
  };

  Result<MemoryWindow> window(uint64_t address, Access access) override;
  Result<uint64_t> call(const DecodedFunction &function, std::span<const uint64_t> arguments,
                        ThreadMemory &memory) override;

  bool runsBackward() const { return monitor.schedule == Schedule::Backward; }
  Error explain(const LaneFailure &failure) const;
  /// Memory may be unwritten only because its writer has not had its turn. That is a race, which
  /// says more, so the other warps get one turn to show it.
  std::optional<Error> findLateWriter();
  Progress schedule();
  void startWarp();
  void giveTurn();
  void arrive();
  void releaseIfComplete(Barrier &barrier);
  void checkSameInstruction(Barrier &barrier);
  void checkNoneWentAround(const Barrier &barrier);
  [[noreturn]] void reportDeadlock();
  ThreadPlace placeOf(unsigned thread) const;
  std::string describeThread(unsigned thread) const;

  LaunchState &launch_;
  unsigned threadCount_;
  uint64_t block_ = 0;
  Dim3 blockIndex_{};
  /// For each special register that varies by thread, its value in each thread of a block.
  std::vector<std::vector<uint64_t>> threadValues_;
  std::vector<WarpSlot> warpSlots_;
  /// A warp that finishes hands its registers, still in the cache, to the next that starts.
  std::vector<std::unique_ptr<Warp>> idleWarps_;
  unsigned current_ = 0;
  unsigned unfinished_ = 0;
  std::array<Barrier, 16> barriers_;
  bool barriersUsed_ = false;
  std::string printed_;
};

} // namespace irscope::emulator
