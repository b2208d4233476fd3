#pragma once

#include "replay/bundle/Mutants.h"
#include "replay/debug/TappedCode.h"

namespace irscope {

/// A small change of one line, which may make the stage right.
struct Repair {
  uint32_t line = 0;
  std::vector<Patch> patches;
  /// `with %1 in place of %0`.
  std::string description;
  /// How natural a slip it would undo; 1 is usual.
  double likelihood = 1;
  /// The sum of that over all the repairs of its line.
  double ofLine = 1;
  /// It only turns a condition round, which the condition's user or maker could do as well.
  bool inverts = false;
  /// The further inputs on which it gives the right results, and those on which it does not.
  int heldCount = 0;
  int failedCount = 0;
};

/// Those of the earlier stage, as its text spells them.
struct Numbers {
  std::set<std::string_view> all;
  /// The later stage lacks these.
  std::set<std::string_view> lost;
};

/// Another operator, operand, constant or condition for the operation on a line.
std::vector<Repair> proposeRepairs(const TappedCode &code, uint32_t line,
                                   const Numbers &earlierNumbers);

} // namespace irscope
