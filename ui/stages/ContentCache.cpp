#include "ui/stages/ContentCache.h"

#include <algorithm>

namespace irscope::ui {
namespace {

/// The stage on show, the one before it, and the next change with a no-op on the way to it.
constexpr size_t mostEntries = 4;

} // namespace

Result<StageContent> ContentCache::get(const StageRequest &request) {
  if (request.baseline)
    return loadStage(request);
  std::packaged_task<Result<StageContent>()> load([&request] { return loadStage(request); });
  Entry entry{request.trace, request.stage, request.extent, request.mode};
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find_if(entries_, [&](const Entry &other) {
    return other.trace.lock() == request.trace && other.stage == request.stage &&
           other.extent == request.extent && other.mode == request.mode;
  });
  const bool isNew = known == entries_.end();
  entry.content = isNew ? load.get_future().share() : known->content;
  if (!isNew)
    entries_.erase(known);
  entries_.push_front(entry);
  entries_.resize(std::min(entries_.size(), mostEntries));
  lock.unlock();
  if (isNew)
    load();
  return entry.content.get();
}

} // namespace irscope::ui
