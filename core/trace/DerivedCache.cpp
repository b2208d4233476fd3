#include "core/trace/DerivedCache.h"

#include <algorithm>

namespace irscope {

std::shared_ptr<const void> DerivedCache::find(std::type_index type, uint64_t key) {
  const std::lock_guard lock(mutex_);
  const auto found = std::ranges::find_if(
      recent_, [&](const Entry &entry) { return entry.key == key && entry.type == type; });
  if (found == recent_.end())
    return nullptr;
  std::rotate(recent_.begin(), found, found + 1);
  return recent_.front().value;
}

void DerivedCache::keep(Entry entry) {
  // One value may hold all of a model's weights.
  constexpr size_t kept = 4;
  const std::lock_guard lock(mutex_);
  recent_.push_front(std::move(entry));
  if (recent_.size() > kept)
    recent_.pop_back();
}

} // namespace irscope
