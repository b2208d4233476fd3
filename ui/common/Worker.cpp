#include "ui/common/Worker.h"

namespace irscope::ui {

Worker::Worker() : thread_([this](const std::stop_token &shutdown) { serve(shutdown); }) {}

Worker::~Worker() {
  cancel();
}

void Worker::cancel() {
  enqueue(nullptr);
}

void Worker::tell(std::function<void()> news) {
  auto deliver = [this, number = runningNumber_, news = std::move(news)] {
    if (number == newestNumber_)
      news();
  };
  QMetaObject::invokeMethod(&mailbox_, std::move(deliver), Qt::QueuedConnection);
}

void Worker::enqueue(Request request) {
  busy_ = request != nullptr;
  newestStop_.request_stop();
  const std::scoped_lock lock(mutex_);
  queued_ = std::move(request);
  ++newestNumber_;
  newestStop_ = std::stop_source();
  wake_.notify_one();
}

void Worker::serve(const std::stop_token &shutdown) {
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, shutdown, [this] { return queued_ != nullptr; })) {
    const Request request = std::exchange(queued_, nullptr);
    runningNumber_ = newestNumber_;
    const std::stop_token stop = newestStop_.get_token();
    lock.unlock();
    tell([this, answer = request(stop)] {
      busy_ = false;
      answer();
    });
    lock.lock();
  }
}

} // namespace irscope::ui
