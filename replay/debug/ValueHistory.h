#pragma once

#include "replay/bundle/Probes.h"

namespace irscope {

/// A value, as one execution of its operation gave it.
struct Sample {
  ProbePlace place;
  /// How often the same thread had computed it before, in that launch.
  uint64_t iteration = 0;
  Array value;
  /// For each element, whether it is known. Empty where all are.
  std::vector<uint8_t> seen;

  bool isSeen(size_t position) const { return seen.empty() || seen[position] != 0; }
};

/// Each time that one value was computed, by launch, block, thread and iteration. Blocks and
/// threads count with x fastest.
class ValueHistory {
public:
  /// Fails with Environment where the series do not fit the site.
  static Result<ValueHistory> of(std::string name, ProbeSite site, uint64_t count,
                                 std::vector<ProbeSeries> series);

  const std::string &name() const { return name_; }
  const ProbeSite &site() const { return site_; }
  uint64_t count() const { return count_; }
  /// Less than count() where the values took too much memory.
  size_t kept() const { return ends_.empty() ? 0 : ends_.back(); }
  /// `index` is below kept().
  Sample at(size_t index) const;

  /// Whether all that are kept have one shape.
  bool isRegular() const { return isRegular_; }
  /// All that are kept, along a new first dimension; or, unless isRegular(), all their elements in
  /// a row. An element that is not known has all bits set.
  Array stacked() const;

private:
  std::vector<int64_t> shapeOf(const ProbeSeries &series, size_t index) const;

  std::string name_;
  ProbeSite site_;
  uint64_t count_ = 0;
  std::vector<ProbeSeries> series_;
  /// For each series, how many values it and those before it hold.
  std::vector<size_t> ends_;
  /// For Memory, the byte of its series at which each value begins.
  std::vector<size_t> starts_;
  bool isRegular_ = true;
};

} // namespace irscope
