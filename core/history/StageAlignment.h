#pragma once

#include "core/history/History.h"

namespace irscope {

/// A trace with its history. Both must outlive it.
struct Compile {
  const Trace &trace;
  const History &history;
};

/// Gives each part a name that its counterpart in another compile of the program has too.
std::vector<std::string> nameParts(const History &history);

/// For each stage of either compile, the same run of the same pass in the other, or 0. Each
/// function's passes are aligned apart, so the functions may come in any order.
struct StageAlignment {
  /// By the stage's number.
  std::vector<int> partnersOfA;
  std::vector<int> partnersOfB;
};

StageAlignment alignStages(const Compile &a, const Compile &b);

} // namespace irscope
