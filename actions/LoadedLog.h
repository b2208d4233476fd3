#pragma once

#include "core/query/history/History.h"

#include <mutex>

namespace irscope {

/// A trace with its History, which the first action to need it makes for all. Copies share both,
/// and any thread may use them.
class LoadedLog {
public:
  LoadedLog() = default;
  explicit LoadedLog(std::shared_ptr<const Trace> trace)
      : trace_(std::move(trace)), lazy_(std::make_shared<Lazy>()) {}

  const Trace &trace() const { return *trace_; }
  /// Null for one that holds no log.
  const std::shared_ptr<const Trace> &sharedTrace() const { return trace_; }

  /// It lasts as long as any copy. The first call is slow, and others wait for it.
  Result<const History *> history(const std::stop_token &stop) const {
    const std::scoped_lock lock(lazy_->mutex);
    if (!lazy_->history)
      lazy_->history = TRY(History::of(*trace_, stop));
    return &*lazy_->history;
  }

private:
  struct Lazy {
    std::mutex mutex;
    std::optional<History> history;
  };

  std::shared_ptr<const Trace> trace_;
  std::shared_ptr<Lazy> lazy_;
};

} // namespace irscope
