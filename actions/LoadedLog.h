#pragma once

#include "core/query/history/History.h"

#include <mutex>

namespace irscope::ui {

/// A trace with its History, which the first worker to need it makes for all. Any thread but the
/// UI thread may ask for it.
class LazyHistory {
public:
  explicit LazyHistory(std::shared_ptr<const Trace> trace) : trace_(std::move(trace)) {}

  const Trace &trace() const { return *trace_; }

  /// It lasts as long as this object.
  Result<const History *> get(const std::stop_token &stop) {
    const std::scoped_lock lock(mutex_);
    if (!history_)
      history_ = TRY(History::of(*trace_, stop));
    return &*history_;
  }

private:
  std::shared_ptr<const Trace> trace_;
  std::mutex mutex_;
  std::optional<History> history_;
};

} // namespace irscope::ui
