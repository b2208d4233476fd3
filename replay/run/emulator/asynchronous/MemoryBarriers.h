#pragma once

#include "replay/run/emulator/machine/Warp.h"

#include <unordered_map>

namespace irscope::emulator {

/// An mbarrier. A phase ends when all arrivals and all announced bytes have come. Whatever changes
/// it passes on its warp's order to those who wait for that phase. Throws LaneFailure.
class MemoryBarrier {
public:
  /// The lane that acts on a barrier, and how.
  struct User {
    Warp &warp;
    const Instruction &instruction;
    unsigned lane;
  };

  MemoryBarrier(uint64_t offset, unsigned queue) : offset_(offset), queue_(queue) {}

  void initialize(const User &user, uint32_t count);
  bool isUnused() const {
    return lastArrival_ == nullptr && announcer_ == nullptr && deliverer_ == nullptr;
  }
  /// Gives the state, which tells the phase and the arrivals that were pending.
  uint64_t arrive(const User &user, uint32_t count, bool drops = false);
  void expectBytes(const User &user, uint32_t bytes);
  void deliverBytes(const User &user, uint32_t bytes);
  /// This phase also shows that all of a warp's queue has finished.
  void track(const User &user, unsigned queue);
  /// The queue of the copies that report to it.
  unsigned queue() const { return queue_; }

  bool isPastState(uint64_t state) const { return phase_ != static_cast<uint32_t>(state); }
  bool isPastParity(uint64_t parity) const { return ((phase_ ^ parity) & 1) != 0; }
  static uint64_t pendingCountOf(uint64_t state) { return state >> 32; }
  /// Orders the warp after the phases that have ended.
  void acquire(Warp &warp) const { warp.shared().order().acquire(warp.number(), ended_); }
  /// Why the phase does not end.
  Stall::Reason explain(Warp &warp) const;

private:
  void signal(const User &user);

  uint64_t offset_;
  unsigned queue_;
  uint32_t phase_ = 0;
  uint32_t expected_ = 0;
  uint32_t pending_ = 0;
  /// In this phase.
  uint64_t announcedBytes_ = 0;
  uint64_t deliveredBytes_ = 0;
  const Instruction *initializer_ = nullptr;
  const Instruction *lastArrival_ = nullptr;
  const Instruction *announcer_ = nullptr;
  const Instruction *deliverer_ = nullptr;
  ThreadOrder::VectorClock open_;
  ThreadOrder::VectorClock ended_;
};

/// The mbarriers of a cluster. Their bytes in shared memory hold only a mark, which shows a store
/// over one. Throws LaneFailure.
class MemoryBarriers {
public:
  using User = MemoryBarrier::User;

  explicit MemoryBarriers(unsigned firstAgent) : firstAgent_(firstAgent) {}

  void initialize(const User &user, Space space, uint64_t address, uint32_t count);
  void invalidate(const User &user, Space space, uint64_t address);
  bool exists(const User &user, Space space, uint64_t address) const;
  /// The reference lasts as long as the cluster.
  MemoryBarrier &at(const User &user, Space space, uint64_t address);

private:
  unsigned firstAgent_;
  /// By offset in SharedMemory::data().
  std::unordered_map<uint64_t, MemoryBarrier> barriers_;
};

} // namespace irscope::emulator
