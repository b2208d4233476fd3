#pragma once

#include "core/support/Hash.h"

#include <mutex>
#include <optional>
#include <unordered_map>

namespace irscope::bisection {

/// Works each value out once, however many threads ask for it at a time.
template <typename Value> class Memo {
public:
  template <typename Make> Value get(const ContentHash &key, Make make) {
    std::unique_lock lock(mutex_);
    Slot &slot = slots_[key];
    lock.unlock();
    std::call_once(slot.made, [&] { slot.value = make(); });
    return *slot.value;
  }

  /// No thread may be in get().
  void clear() { slots_.clear(); }

private:
  struct Slot {
    std::once_flag made;
    std::optional<Value> value;
  };

  std::mutex mutex_;
  std::unordered_map<ContentHash, Slot, ContentHash::Hasher> slots_;
};

} // namespace irscope::bisection
