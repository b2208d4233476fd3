#pragma once

#include <cstdint>
#include <map>

namespace irscope {

/// Stretches of a log's lines, each with both of its ends.
class LineRanges {
public:
  /// Adds the stretch that starts at `first`, or moves its end.
  void set(int64_t first, int64_t last) { lastByFirst_[first] = last; }

  bool empty() const { return lastByFirst_.empty(); }

  bool contains(int64_t line) const {
    const auto next = lastByFirst_.upper_bound(line);
    return next != lastByFirst_.begin() && line <= std::prev(next)->second;
  }

private:
  std::map<int64_t, int64_t> lastByFirst_;
};

} // namespace irscope
