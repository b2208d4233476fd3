#pragma once

#include "core/support/Hash.h"

#include <tsl/robin_map.h>

namespace irscope {

/// The table takes a hash's low bits, so they must all count.
struct FlatHasher {
  size_t operator()(uint64_t number) const { return mixHash(0, number); }
  size_t operator()(std::string_view text) const { return hashText(text); }
  size_t operator()(const ContentHash &hash) const { return hash.low; }
};

/// For maps that see every token or dump. Its elements move as it grows.
template <typename Key, typename Value> using FlatMap = tsl::robin_map<Key, Value, FlatHasher>;

} // namespace irscope
