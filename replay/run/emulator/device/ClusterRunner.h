#pragma once

#include "replay/run/devices/Device.h"
#include "replay/run/emulator/device/GlobalMemory.h"
#include "replay/run/emulator/machine/Warp.h"

#include <atomic>
#include <deque>
#include <memory>
#include <utility>

namespace irscope::emulator {

/// What all blocks of a launch share.
struct LaunchState {
  const Program &program;
  const LaunchRequest &request;
  ClusterShape shape;
  /// In clusters.
  Dim3 grid;
  GlobalMemory &memory;
  Monitor &monitor;
  std::span<std::byte> constants;
  std::span<std::byte> parameters;
  /// Clusters from this one on need not run: it is their count, or the first that failed.
  std::atomic<uint64_t> clusterEnd;
  std::atomic<size_t> printedBytes = 0;
};

/// Runs one cluster after another on one host thread, and keeps their warps and shared memory from
/// one to the next. In a launch without clusters, each block is one.
class ClusterRunner final : private ExecutionContext {
public:
  /// `launch` must outlive the runner.
  explicit ClusterRunner(LaunchState &launch);

  enum class Progress {
    Finished, ///< Or given up, since an earlier cluster has failed.
    Moved,    ///< It seems to wait now, but has written what another cluster may wait for.
    Waiting,
  };

  /// Clusters are numbered in the order of the schedule, with x fastest. If the kernel can cancel
  /// launches they come in teams, and the first of a team runs for all of it.
  void start(uint64_t cluster);
  uint64_t cluster() const { return cluster_; }
  /// Of the failure that resume() gave.
  const FaultPlace &faultPlace() const { return faultPlace_; }
  /// Runs the cluster until it ends, or seems to wait for another.
  Result<Progress> resume();
  /// What has been printed since the last call.
  std::string takePrinted() { return std::exchange(printed_, {}); }
  using ExecutionContext::unreportedSteps;
  using ExecutionContext::work;

private:
  enum class State { Unstarted, Runnable, Stalled, Waiting, Finished };

  struct WarpSlot {
    State state = State::Unstarted;
    std::unique_ptr<Warp> warp;
  };

  struct Barrier {
    /// One bit for each warp of the block.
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
    ThreadOrder::VectorClock clock;
  };
  using Barriers = std::array<Barrier, 16>;

  Result<MemoryWindow> window(uint64_t address, Access access) override;
  Result<uint64_t> call(const DecodedFunction &function, std::span<const uint64_t> arguments,
                        ThreadMemory &memory) override;
  bool hasExited(unsigned warp) const override { return warpSlots_[warp].state == State::Finished; }

  bool runsBackward() const { return monitor.schedule == Schedule::Backward; }
  Error explain(const LaneFailure &failure);
  Error explain(const LaneFailure &failure, const std::string &statement) const;
  /// Memory may be unwritten only because its writer has not had its turn. That is a race, which
  /// says more, so the other warps get one turn to show it.
  std::optional<Error> findLateWriter();
  Dim3 firstBlockOf(uint64_t cluster) const;
  void begin(const Dim3 &firstBlock);
  /// Begins the first, which may cancel the others.
  void beginTeam(std::deque<Dim3> firstBlocks);
  Result<Progress> schedule();
  void startWarp();
  void giveTurn();
  /// A block's shared memory ends with it, so it must wait for the others that use it.
  void checkExit();
  /// The first warp of the current one's block.
  unsigned firstWarp() const { return current_ - current_ % warpsPerBlock_; }
  unsigned rank() const { return current_ / warpsPerBlock_; }
  void arrive();
  void releaseIfComplete(Barrier &barrier);
  void checkSameInstruction(Barrier &barrier);
  void checkNoneWentAround(const Barrier &barrier);
  [[noreturn]] void reportDeadlock();
  Error explainStalls();
  /// Where the warps wait, other than at `known`.
  std::string describeWaits(const Instruction &known) const;
  /// `thread` is within the block.
  ThreadPlace placeOf(unsigned rank, unsigned thread) const;

  LaunchState &launch_;
  unsigned threadCount_;
  unsigned warpsPerBlock_;
  bool cancelsLaunches_;
  uint64_t cluster_ = 0;
  Dim3 firstBlock_{};
  /// For each special register that varies by thread, its value in each thread of a block.
  std::vector<std::vector<uint64_t>> threadValues_;
  std::vector<WarpSlot> warpSlots_;
  /// A warp that finishes hands its registers, still in the cache, to the next that starts.
  std::vector<std::unique_ptr<Warp>> idleWarps_;
  unsigned current_ = 0;
  unsigned unfinished_ = 0;
  /// For each block.
  std::vector<Barriers> barriers_;
  bool barriersUsed_ = false;
  std::string printed_;
  FaultPlace faultPlace_;
};

} // namespace irscope::emulator
