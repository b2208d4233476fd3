#pragma once

#include "core/support/Result.h"

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <typeindex>

namespace irscope {

/// Keeps the last few values that were worked out from a trace's text, such as a module's aliases,
/// so that each stage's query need not read the same large text again. Any thread may use it.
class DerivedCache {
public:
  /// The `T` for `key`. Where none is kept, it is what `make` gives.
  template <typename T>
  Result<std::shared_ptr<const T>> get(uint64_t key,
                                       const std::function<Result<std::shared_ptr<T>>()> &make) {
    if (const std::shared_ptr<const void> found = find(typeid(T), key))
      return std::static_pointer_cast<const T>(found);
    std::shared_ptr<const T> made = TRY(make());
    keep({typeid(T), key, made});
    return made;
  }

private:
  struct Entry {
    std::type_index type;
    uint64_t key = 0;
    std::shared_ptr<const void> value;
  };

  std::shared_ptr<const void> find(std::type_index type, uint64_t key);
  void keep(Entry entry);

  std::mutex mutex_;
  std::deque<Entry> recent_;
};

} // namespace irscope
