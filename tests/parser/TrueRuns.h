#pragma once

#include <string>
#include <vector>

namespace irscope::test {

/// A run of an MLIR pass, as the compiler printed it.
struct TrueRun {
  std::string before;
  std::string after;
  bool nestedInWrapper = false;
  size_t start = 0;
  bool hasNestedRuns = false;
};

/// Cuts a single-threaded log of Before and After dumps at its header lines. The runs come in the
/// order in which they end.
std::vector<TrueRun> trueRuns(const std::string &log);

} // namespace irscope::test
