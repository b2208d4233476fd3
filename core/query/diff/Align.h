#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace irscope {

/// One element of a sequence. Two can match only where their keys are equal; equal hints make a
/// match worth more, which settles the choice among repeated keys.
struct AlignItem {
  uint64_t key = 0;
  std::array<uint64_t, 3> hints{};

  bool operator==(const AlignItem &) const = default;
};

struct AlignWeights {
  int key = 1;
  std::array<int, 3> hints{};
};

struct Match {
  size_t before = 0;
  size_t after = 0;
};

struct Alignment {
  /// Rising on both sides.
  std::vector<Match> matches;
  /// A stretch was too long to search, and was cut at arbitrary points.
  bool coarse = false;
};

/// The matches of greatest worth, where the sequences are short. Long ones are first cut at items
/// that occur once on each side, so the cost stays near linear.
Alignment align(std::span<const AlignItem> before, std::span<const AlignItem> after,
                const AlignWeights &weights = {});

/// The rising matches of greatest total score, at a cost of one call for each pair. A score of 0
/// forbids the pair.
std::vector<Match> bestMatches(size_t beforeCount, size_t afterCount,
                               const std::function<int(size_t, size_t)> &score);

} // namespace irscope
