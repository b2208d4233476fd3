#pragma once

#include "replay/bisect/Observed.h"
#include "replay/bundle/ArraySpread.h"

namespace irscope::bisection {

/// How far a stage's arrays and printed numbers move under changes as small as rounding.
class Spread {
public:
  /// `moved` is a run with such changes, and `plain` the one without.
  void add(const Observed &plain, const Observed &moved);
  bool isEmpty() const { return arrays_.isEmpty() && !movesText_; }

  /// `actual`, with the value of `expected` wherever the two are no further apart than the spread
  /// explains.
  Observed excuse(const Observed &expected, Observed actual) const;

private:
  ArraySpread arrays_;
  bool movesText_ = false;
};

/// Moves each normal float by up to `ulps` steps, at random. A 16-bit float moves by one at most,
/// which is far more than the sums that it enters lose. An 8-bit one stays.
std::vector<Array> nudged(std::vector<Array> inputs, uint64_t seed, uint64_t ulps);

/// Replaces each float by a random one from -1 to 1.
std::vector<Array> withRandomFloats(std::vector<Array> inputs, uint64_t seed);

} // namespace irscope::bisection
