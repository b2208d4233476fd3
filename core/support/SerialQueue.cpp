#include "core/support/SerialQueue.h"

#include <memory>

namespace irscope {
namespace {

constexpr size_t maxWaiting = 32;

} // namespace

SerialQueue::SerialQueue() : outcome_(std::async(std::launch::async, &SerialQueue::work, this)) {}

SerialQueue::~SerialQueue() {
  close();
}

bool SerialQueue::pass(Task task) {
  std::unique_lock lock(mutex_);
  // To wait for half the room saves waking this thread for every task.
  if (waiting_.size() >= maxWaiting)
    changed_.wait(lock, [&] { return isClosed_ || waiting_.size() <= maxWaiting / 2; });
  if (isClosed_)
    return false;
  waiting_.push_back(std::move(task));
  changed_.notify_one();
  return true;
}

Result<void> SerialQueue::finish() {
  close();
  return outcome_.get();
}

void SerialQueue::close() {
  const std::lock_guard lock(mutex_);
  isClosed_ = true;
  changed_.notify_all();
}

Result<void> SerialQueue::work() {
  // Also where a task throws.
  const std::unique_ptr<SerialQueue, void (*)(SerialQueue *)> closer(
      this, [](SerialQueue *own) { own->close(); });
  while (true) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return isClosed_ || !waiting_.empty(); });
    if (waiting_.empty())
      return {};
    const Task task = std::move(waiting_.front());
    waiting_.pop_front();
    if (waiting_.size() == maxWaiting / 2)
      changed_.notify_one();
    lock.unlock();
    TRY(task());
  }
}

} // namespace irscope
