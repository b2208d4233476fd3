#pragma once

#include "core/support/Result.h"

#include <atomic>
#include <cstdint>

namespace irscope::emulator {

/// Work in bulk counts as the instructions that would take about as long.
namespace stepsFor {

constexpr uint64_t copying(uint64_t bytes) {
  return bytes / 32;
}

/// Dearer than copying, so that a limit on steps bounds memory too.
constexpr uint64_t allocating(uint64_t bytes) {
  return 32 + (bytes / 8);
}

constexpr uint64_t printing(uint64_t bytes) {
  return bytes;
}

inline constexpr uint64_t externalCall = 16;

} // namespace stepsFor

/// A thread may count this many steps by itself before it reports them.
inline constexpr uint64_t stepBatch = 4096;

/// Counts the steps of a run against its limit. Thread-safe.
class StepCounter {
public:
  /// Zero for no limit.
  explicit StepCounter(uint64_t limit = 0) : limit_(limit) {}

  /// For work that is done already, or bounded by memory that has been paid for.
  void add(uint64_t steps) {
    count_.fetch_add(limit_ == 0 || steps <= limit_ ? steps : limit_ + 1,
                     std::memory_order_relaxed);
  }

  /// For work that is yet to do. Fails with Timeout once the limit is passed.
  Result<void> spend(uint64_t steps) {
    add(steps);
    if (limit_ != 0 && count() > limit_)
      return fail(ErrorKind::Timeout, "the run did not end within {} steps", limit_);
    return {};
  }

  uint64_t count() const { return count_.load(std::memory_order_relaxed); }

private:
  uint64_t limit_;
  /// On a cache line of its own, since all cores write it.
  alignas(64) std::atomic<uint64_t> count_ = 0;
};

} // namespace irscope::emulator
