#pragma once

#include <cstdint>
#include <string_view>

namespace irscope {

uint64_t hashText(std::string_view text);

/// Extends a hash by one value; order matters.
constexpr uint64_t mixHash(uint64_t hash, uint64_t value) {
  const uint64_t product = (hash * 31 + value + 0x632BE59BD9B4E019) * 0x9E3779B97F4A7C15;
  return product ^ (product >> 29);
}

/// Wide enough to stand for the bytes themselves.
struct ContentHash {
  uint64_t low = 0;
  uint64_t high = 0;

  static ContentHash of(std::string_view bytes);
  bool operator==(const ContentHash &) const = default;

  struct Hasher {
    size_t operator()(const ContentHash &hash) const { return hash.low; }
  };
};

} // namespace irscope
