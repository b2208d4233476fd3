#pragma once

#include "core/support/Result.h"

#include <tbb/concurrent_queue.h>

#include <atomic>
#include <functional>
#include <future>

namespace irscope {

/// Runs tasks in order on another thread, up to the first that fails.
class SerialQueue {
public:
  using Task = std::function<Result<void>()>;

  SerialQueue();
  ~SerialQueue();

  /// Waits while many tasks do. Gives false once one has failed.
  bool pass(Task task);
  /// Waits for all tasks, and gives the failure if there was one.
  Result<void> finish();

private:
  Result<void> work();

  /// An empty one is the last.
  tbb::concurrent_bounded_queue<Task> waiting_;
  std::atomic<bool> hasFailed_ = false;
  std::future<Result<void>> outcome_;
};

} // namespace irscope
