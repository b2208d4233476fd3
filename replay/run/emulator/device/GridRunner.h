#pragma once

#include "replay/run/emulator/device/ClusterRunner.h"

#include <map>

namespace irscope::emulator {

/// Runs the blocks of one launch. They start in the schedule's order and each runs to its end,
/// unless it waits for another. Then it stays resident, as on a GPU, while further blocks start.
/// In a launch with clusters, a whole cluster takes the place of a block here.
class GridRunner {
public:
  /// The launch must have been checked. All but `request` must outlive the runner.
  GridRunner(const Program &program, LaunchRequest request, GlobalMemory &memory,
             std::span<std::byte> constants, Monitor &monitor);

  /// Gives false where all blocks have waited for long and none has moved; it may then be called
  /// again. Of several failures it gives that of the block that started first.
  Result<bool> run();

  /// In the order of the blocks, up to and including one that has failed.
  std::string takePrinted();
  /// Of the blocks that have ended.
  const WorkCounts &work() const { return work_; }

private:
  /// What one host thread keeps.
  struct alignas(64) Worker {
    /// The blocks that it has claimed and not started.
    uint64_t next = 0;
    uint64_t end = 0;
    std::vector<std::unique_ptr<ClusterRunner>> waiting;
    /// Its warps are still in the cache.
    std::unique_ptr<ClusterRunner> spare;
    WorkCounts work;
    uint64_t unreportedSteps = 0;
    bool moved = false;
  };

  /// Ends when the worker has no blocks left, or none has moved for long.
  void work(Worker &worker);
  /// Both give whether any block moved.
  bool resumeWaiting(Worker &worker);
  bool startMore(Worker &worker);
  /// The worker keeps the runner, as waiting or as its spare.
  ClusterRunner::Progress advance(Worker &worker, std::unique_ptr<ClusterRunner> runner);
  void noteFailure(uint64_t cluster, Error error, const FaultPlace &place = {});

  LaunchRequest request_;
  std::vector<std::byte> parameters_;
  LaunchState launch_;
  std::vector<Worker> workers_;
  uint64_t batch_;
  uint64_t residentLimit_;
  /// On a cache line of its own, away from what every block reads.
  alignas(64) std::atomic<uint64_t> next_ = 0;
  std::atomic<uint64_t> waitingCount_ = 0;
  std::mutex reporting_;
  std::optional<Error> failure_;
  std::map<uint64_t, std::string> printed_;
  WorkCounts work_;
};

} // namespace irscope::emulator
