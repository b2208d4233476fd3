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
};

/// Another operator, operand, constant or condition for the operation on a line.
std::vector<Repair> proposeRepairs(const TappedCode &code, uint32_t line);

} // namespace irscope
