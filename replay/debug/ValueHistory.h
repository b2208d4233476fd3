#pragma once

#include "replay/bundle/Probes.h"

namespace irscope {

/// One execution of an operation.
struct Execution {
  ProbePlace place;
  /// How often the same thread had run it before, in that launch.
  uint64_t iteration = 0;
};

/// A value, as that gave it.
struct Sample : Execution {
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
  /// `index` is below kept(). Only the first copies the elements.
  Sample at(size_t index) const;
  Execution placeAt(size_t index) const;
  size_t bytesAt(size_t index) const;
  /// The memory that it holds.
  size_t bytes() const;

  /// Whether all that are kept have one shape.
  bool isRegular() const { return isRegular_; }
  /// All that are kept, along a new first dimension; or, unless isRegular(), all their elements in
  /// a row. An element that is not known has all bits set.
  Array stacked() const;

private:
  /// The series that holds a value, and its place there.
  std::pair<const ProbeSeries &, size_t> locate(size_t index) const;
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
