#pragma once

#include "core/query/history/SymbolPairing.h"

namespace irscope {

/// For each stage of either compile, the same run of the same pass in the other, or 0. Each
/// function's passes are aligned apart, so the functions may come in any order.
struct StageAlignment {
  /// By the stage's number.
  std::vector<int> partnersOfA;
  std::vector<int> partnersOfB;
};

StageAlignment alignStages(const Compile &a, const Compile &b, const SymbolPairing &pairing);

} // namespace irscope
