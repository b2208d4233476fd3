#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace irscope {

/// Finds a function's blocks for the dumps of its loops. Once it is made, a loop costs its own size
/// and not the function's.
class LoopFinder {
public:
  explicit LoopFinder(std::string function);
  /// It points into its own text.
  LoopFinder(LoopFinder &&) = delete;

  /// The dump of a loop, with each block replaced by the function's that is most like it.
  std::string find(std::string_view loop) const;

private:
  std::vector<size_t> candidatesFor(const std::vector<uint64_t> &traits) const;

  std::string function_;
  std::vector<std::string_view> blocks_;
  std::vector<std::vector<uint64_t>> traits_;
  /// The first few blocks with each trait. Empty for a small function.
  std::unordered_map<uint64_t, std::vector<size_t>> holders_;
};

} // namespace irscope
