#include "ui/common/Worker.h"

namespace irscope::ui {

Worker::Worker() : thread_([this](const std::stop_token &shutdown) { serve(shutdown); }) {}

Worker::~Worker() {
  cancel();
}

void Worker::cancel() {
  enqueue(nullptr);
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
    const uint64_t number = newestNumber_;
    const std::stop_token stop = newestStop_.get_token();
    lock.unlock();
    auto deliver = [this, number, answer = request(stop)] {
      if (number != newestNumber_)
        return;
      busy_ = false;
      answer();
    };
    QMetaObject::invokeMethod(&mailbox_, std::move(deliver), Qt::QueuedConnection);
    lock.lock();
  }
}

} // namespace irscope::ui
