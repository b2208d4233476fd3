#pragma once

#include "replay/run/emulator/machine/ClusterShape.h"

namespace irscope::emulator {

/// One access to memory, as remembered.
struct Touch {
  static constexpr unsigned timeBits = 28;
  static constexpr uint32_t unknownOrigin = (1 << 18) - 1;

  uint64_t time : timeBits = 0;
  /// A thread of the cluster, or from firstQueue on a queue of asynchronous operations.
  uint64_t agent : 15 = 0;
  /// Atomic or volatile.
  uint64_t strong : 1 = 0;
  /// A write of what was there already, so that readers need not wait for it.
  uint64_t silent : 1 = 0;
  /// A `cp.async` that its thread has not waited for.
  uint64_t inFlight : 1 = 0;
  uint64_t origin : 18 = 0;
};

inline constexpr unsigned firstQueue = clusterBlockLimit * 1024;
inline constexpr unsigned queueLimit = firstQueue;

/// Which of a cluster's past accesses are ordered before what each thread does now. An access bears
/// the time at which it was made, and every synchronization moves the clock on.
///
/// An asynchronous operation takes effect when it starts, and bears that time and its queue. To
/// wait for it is to learn that the queue has come that far, which a barrier then passes on like
/// any other order. So a missing wait shows whatever the schedule.
///
/// Between warps, order is kept for whole warps and not for threads. That can only hide a race.
class ThreadOrder {
public:
  using Time = uint32_t;
  /// The time before which accesses are ordered: for each warp, for each warp as the async proxy
  /// sees it, and for each queue. What is left out is zero.
  using VectorClock = std::vector<Time>;

  /// `program` must outlive it.
  ThreadOrder(const Program &program, const ClusterShape &shape);

  /// Gives false where the clock has started afresh, so that all touches must be forgotten.
  bool startCluster();
  Time now() const { return now_; }
  /// Earlier touches are of another cluster.
  Time start() const { return start_; }
  /// Earlier touches precede all that is to come.
  Time settled() const { return settled_; }
  /// From here on everything counts as ordered.
  void giveUp();
  /// Gives a time after all accesses so far.
  Time tick();

  /// An access that `agent` makes now.
  Touch touch(unsigned agent, const Instruction &instruction) const {
    return {.time = now_,
            .agent = agent,
            .strong = instruction.modes.strong,
            .origin = std::min(instruction.origin, Touch::unknownOrigin)};
  }

  bool precedes(Touch earlier, unsigned thread) const {
    if (earlier.time < settled_ || earlier.agent == thread)
      return true;
    const unsigned warp = thread / warpSize;
    if (earlier.agent >= firstQueue)
      return earlier.time < at(warps_[warp], placeOfQueue(earlier.agent));
    const unsigned earlierWarp = earlier.agent / warpSize;
    return earlier.time < at(warps_[warp], earlierWarp) ||
           (warp == earlierWarp && earlier.time < lanes_[thread][earlier.agent % warpSize]);
  }
  /// Whether a proxy fence lies between a thread's access and what `thread` starts now.
  bool isFenced(Touch earlier, unsigned thread) const;

  /// Only a hint that all threads of a block have met: they must release and acquire too.
  void syncBlock();
  /// `live` are the lanes of the warp that have not exited.
  void syncLanes(unsigned warp, LaneMask members, LaneMask live);
  void fenceProxy(unsigned warp);

  /// What a warp did before a release is ordered before what any warp does after a later acquire
  /// through the same channel.
  void release(unsigned warp, VectorClock &channel);
  void acquire(unsigned warp, const VectorClock &channel);
  /// The channel for atomic and volatile accesses to the word at a generic address. Words that lie
  /// far apart may share one, which can only hide a race.
  VectorClock &channelAt(uint64_t address) { return words_[address / 4 % words_.size()]; }
  /// Whether the cluster has memory whose accesses need an order.
  bool matters = true;

  /// Call it before any queue's first access.
  void useQueues() { usesQueues_ = true; }
  /// What `queue` started before `end` has finished, as `channel` or the warp now knows.
  void finish(unsigned queue, Time end, VectorClock &channel) const;
  void finish(unsigned queue, Time end, unsigned warp) { finish(queue, end, warps_[warp]); }

  /// `the write of thread (1, 0, 0) in ...`, or `the asynchronous write of ...`.
  std::string describe(Touch touch, std::string_view kind) const;

private:
  using LaneClock = std::array<Time, warpSize>;

  static Time at(const VectorClock &clock, size_t place) {
    return place < clock.size() ? clock[place] : 0;
  }
  size_t placeOfQueue(unsigned queue) const { return 2 * warps_.size() + queue - firstQueue; }

  const Program *program_;
  ClusterShape shape_;
  Time now_ = 1;
  Time start_ = 1;
  Time settled_ = 1;
  bool usesQueues_ = false;
  std::vector<VectorClock> warps_;
  /// For each thread, the same about the lanes of its own warp.
  std::vector<LaneClock> lanes_;
  std::vector<VectorClock> words_;
};

} // namespace irscope::emulator
