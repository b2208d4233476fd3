#pragma once

#include "core/support/Result.h"

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>
#include <mutex>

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
  void close();
  Result<void> work();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> waiting_;
  bool isClosed_ = false;
  std::future<Result<void>> outcome_;
};

} // namespace irscope
