#include "core/support/Relay.h"

#include <memory>

namespace irscope {
namespace {

constexpr size_t maxWaiting = 32;

} // namespace

Relay::Relay() : outcome_(std::async(std::launch::async, &Relay::work, this)) {}

Relay::~Relay() {
  close();
}

bool Relay::pass(Task task) {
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

Result<void> Relay::finish() {
  close();
  return outcome_.get();
}

void Relay::close() {
  const std::lock_guard lock(mutex_);
  isClosed_ = true;
  changed_.notify_all();
}

Result<void> Relay::work() {
  // Also where a task throws.
  const std::unique_ptr<Relay, void (*)(Relay *)> closer(this, [](Relay *own) { own->close(); });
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
