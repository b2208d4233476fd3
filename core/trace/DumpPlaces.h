#pragma once

#include "core/trace/Index.h"
#include "core/trace/Records.h"

#include <deque>
#include <map>

namespace irscope {

/// The numbers of a trace's dumps by where they stand in their compilation's program, so that the
/// few that bear on one unit are found without a walk over all.
class DumpPlaces {
public:
  /// Like the others, throws std::out_of_range where the trace is damaged.
  explicit DumpPlaces(const Index::Dumps &dumps);

  /// See Trace::dumpsInForce().
  std::vector<int> inForce(uint32_t compilation, int last, const UnitPath &path) const;
  /// See Trace::dumpsAfter().
  std::vector<int> after(uint32_t compilation, int last) const;

private:
  struct Place {
    /// Both rise. A dump that cannot be read is within the whole program.
    std::vector<int> at;
    std::vector<int> within;
    std::map<uint32_t, Place *> children;
  };

  Place &childOf(Place &parent, uint32_t number);

  std::deque<Place> places_;
  /// Its children are the compilations.
  Place top_;
};

} // namespace irscope
