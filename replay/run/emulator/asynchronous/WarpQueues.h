#pragma once

#include "replay/run/emulator/checks/ThreadOrder.h"

namespace irscope::emulator {

enum class Queue : uint8_t { BulkCopies, Products, TensorLoads, TensorStores };

/// The operations that warps have started and may wait for. Each warp has a queue of each kind, and
/// a wait is always for all of a queue up to some point. PTX gives each thread its own; that the
/// lanes share them here can only hide a fault.
class WarpQueues {
public:
  /// `order` must outlive it.
  WarpQueues(ThreadOrder &order, unsigned warps) : order_(order), groupEnds_(warps * kinds) {
    order.useQueues();
  }

  /// As in Touch::agent.
  static unsigned agentOf(unsigned warp, Queue queue) {
    return firstQueue + warp * kinds + static_cast<unsigned>(queue);
  }
  static unsigned warpOf(unsigned agent) { return (agent - firstQueue) / kinds; }
  static Queue queueOf(unsigned agent) { return static_cast<Queue>((agent - firstQueue) % kinds); }
  /// The agents from this one on are free for other queues.
  unsigned agentEnd() const { return firstQueue + groupEnds_.size(); }

  /// Closes the group of what has started since the last.
  void commit(unsigned warp, Queue queue) { endsOf(warp, queue).push_back(order_.tick()); }
  uint32_t committed(unsigned warp, Queue queue) { return endsOf(warp, queue).size(); }
  /// How many groups a wait finishes that leaves the latest few.
  uint32_t allBut(unsigned warp, Queue queue, uint64_t latest) {
    return committed(warp, queue) - std::min<uint64_t>(committed(warp, queue), latest);
  }

  /// `waiter` has seen the first `groups` of a warp's queue finish, and so is also after what that
  /// warp did before it committed them.
  void finishGroups(unsigned warp, Queue queue, uint32_t groups, unsigned waiter) {
    if (groups == 0)
      return;
    const ThreadOrder::Time end = endsOf(warp, queue)[groups - 1];
    order_.finish(agentOf(warp, queue), end, waiter);
    if (warp != waiter) {
      ThreadOrder::VectorClock before(warp + 1);
      before[warp] = end;
      order_.acquire(waiter, before);
    }
  }
  void finishAll(unsigned warp, Queue queue) {
    order_.finish(agentOf(warp, queue), order_.tick(), warp);
  }

private:
  static constexpr unsigned kinds = 4;

  std::vector<ThreadOrder::Time> &endsOf(unsigned warp, Queue queue) {
    return groupEnds_[agentOf(warp, queue) - firstQueue];
  }

  ThreadOrder &order_;
  std::vector<std::vector<ThreadOrder::Time>> groupEnds_;
};

} // namespace irscope::emulator
