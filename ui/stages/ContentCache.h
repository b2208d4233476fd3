#pragma once

#include "ui/stages/StageContent.h"

#include <deque>
#include <future>
#include <mutex>

namespace irscope::ui {

/// The last few stages that were shown or read ahead. Any thread but the UI thread may ask it.
class ContentCache {
public:
  /// As loadStage(). Where another thread is loading the same, it waits for that one.
  Result<StageContent> get(const StageRequest &request);

private:
  struct Entry {
    /// Weak, so that a log that was closed is let go.
    std::weak_ptr<const Trace> trace;
    int stage = 0;
    Extent extent = Extent::Unit;
    DiffMode mode = DiffMode::Structural;
    std::shared_future<Result<StageContent>> content;
  };

  std::mutex mutex_;
  /// The most recently used first.
  std::deque<Entry> entries_;
};

} // namespace irscope::ui
