#pragma once

#include "core/support/Hash.h"
#include "core/support/Result.h"

#include <atomic>
#include <future>
#include <mutex>
#include <optional>
#include <thread>
#include <unordered_map>
#include <vector>

namespace irscope::bisection {

/// Does `work(i)` for each i below `count`, on `width` threads, and passes each value to
/// `take(i, value)` in order on the calling thread. The first failure ends it.
template <typename Work, typename Take>
Result<void> forEachInParallel(size_t count, size_t width, Work work, Take take) {
  std::vector<std::packaged_task<decltype(work(0))()>> tasks;
  std::vector<std::future<decltype(work(0))>> results;
  results.reserve(count);
  for (size_t i = 0; i < count; ++i)
    results.push_back(tasks.emplace_back([&work, i] { return work(i); }).get_future());
  std::atomic<size_t> next = 0;
  std::vector<std::jthread> threads(std::min(width, count));
  for (std::jthread &thread : threads)
    thread = std::jthread([&](const std::stop_token &abandoned) {
      for (size_t task = 0; !abandoned.stop_requested() && (task = next++) < count;)
        tasks[task]();
    });
  for (size_t i = 0; i < count; ++i)
    take(i, TRY(results[i].get()));
  return {};
}

/// Works each value out once, however many threads ask for it at a time.
template <typename Value> class Memo {
public:
  template <typename Make> Value get(const ContentHash &key, Make make) {
    std::unique_lock lock(mutex_);
    Slot &slot = slots_[key];
    lock.unlock();
    std::call_once(slot.made, [&] { slot.value = make(); });
    return *slot.value;
  }

  /// No thread may be in get().
  void clear() { slots_.clear(); }

private:
  struct Slot {
    std::once_flag made;
    std::optional<Value> value;
  };

  std::mutex mutex_;
  std::unordered_map<ContentHash, Slot, ContentHash::Hasher> slots_;
};

} // namespace irscope::bisection
