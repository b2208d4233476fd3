#pragma once

#include "core/trace/Records.h"

#include <map>
#include <set>

namespace irscope {

/// Gives each duplicate its turn, where one thread runs a list of passes on one after another. Each
/// call takes logarithmic time.
class Turns {
public:
  /// A unit's parent, which stays put while passes add and remove the unit's siblings. Unnamed
  /// units may share a parent, and are known by their own paths.
  using Slot = UnitPath;
  /// Ends the slot of a loose unit, which has no parent.
  static constexpr uint32_t looseMark = UINT32_MAX;

  /// Tells whether a slot now holds a duplicate.
  void setFilled(const Slot &slot, bool filled);
  void assign(size_t turn, const Slot &slot);
  /// The turn's slot while that is filled; else the first that no turn has; else `fresh`.
  const Slot &slotFor(size_t turn, const Slot &fresh);

private:
  void noteChange(const Slot &slot);

  std::map<size_t, Slot> slots_;
  std::multimap<Slot, size_t> turns_;
  std::set<Slot> filled_;
  /// Filled, and no turn's.
  std::set<Slot> free_;
  /// The turns whose loose units are not there.
  std::set<size_t> orphans_;
};

} // namespace irscope
