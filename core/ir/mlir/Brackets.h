#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace irscope {

struct BracketProblem {
  /// From 1.
  int64_t line = 0;
  std::string message;
};

/// The first few brackets in MLIR text, angle brackets included, that lack a partner.
std::vector<BracketProblem> findUnbalancedBrackets(std::string_view text);

} // namespace irscope
