#include "core/support/SerialQueue.h"

#include <QScopeGuard>

namespace irscope {

SerialQueue::SerialQueue() {
  constexpr int maxWaiting = 32;
  waiting_.set_capacity(maxWaiting);
  outcome_ = std::async(std::launch::async, &SerialQueue::work, this);
}

SerialQueue::~SerialQueue() {
  if (outcome_.valid())
    waiting_.push({});
}

bool SerialQueue::pass(Task task) {
  waiting_.push(std::move(task));
  return !hasFailed_;
}

Result<void> SerialQueue::finish() {
  waiting_.push({});
  return outcome_.get();
}

Result<void> SerialQueue::work() {
  Task task;
  // After a failure or an exception the rest are dropped, so that pass() does not wait for ever.
  const QScopeGuard dropRest([&] {
    for (hasFailed_ = true; task;)
      waiting_.pop(task);
  });
  for (waiting_.pop(task); task; waiting_.pop(task))
    TRY(task());
  return {};
}

} // namespace irscope
