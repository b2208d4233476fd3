#pragma once

#include "core/support/Result.h"

#include <QObject>

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>

namespace irscope::ui {

/// A thread for one kind of request, of which only the newest matters. A new request asks the
/// running one to stop, displaces a queued one, and alone is answered. Use it from the UI thread.
class Worker {
public:
  Worker();
  /// Asks the running request to stop, and waits for it.
  ~Worker();

  /// `work` runs on the worker's thread, so it must own all that it uses. `answer` runs on the UI
  /// thread, unless the request is stale by then.
  template <typename T>
  void submit(std::function<Result<T>(std::stop_token)> work,
              std::function<void(Result<T>)> answer) {
    enqueue([work = std::move(work), answer = std::move(answer)](std::stop_token stop) -> Answer {
      std::shared_ptr<Result<T>> result;
      try {
        result = std::make_shared<Result<T>>(work(std::move(stop)));
      } catch (const std::bad_alloc &) {
        result = std::make_shared<Result<T>>(fail(ErrorKind::Environment, "out of memory"));
      }
      return [answer, result] { answer(std::move(*result)); };
    });
  }

  /// For `work` to call: runs `news` on the UI thread, unless the request is stale by then.
  void tell(std::function<void()> news);

  /// Stops the work and drops its answer.
  void cancel();

  /// Whether an answer is still to come.
  bool busy() const { return busy_; }

private:
  using Answer = std::function<void()>;
  using Request = std::function<Answer(std::stop_token)>;

  void enqueue(Request request);
  void serve(const std::stop_token &shutdown);

  /// Answers are posted to it, so they end with the worker.
  QObject mailbox_;
  bool busy_ = false;

  /// Guards the next three, which only the UI thread replaces.
  std::mutex mutex_;
  Request queued_;
  uint64_t newestNumber_ = 0;
  std::stop_source newestStop_;

  /// Only the worker's thread sets it, between requests.
  uint64_t runningNumber_ = 0;
  std::condition_variable_any wake_;
  std::jthread thread_;
};

} // namespace irscope::ui
