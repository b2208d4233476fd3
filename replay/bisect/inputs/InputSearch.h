#pragma once

#include "replay/bisect/inputs/InputGenerator.h"
#include "replay/bisect/inputs/StagePair.h"

#include <set>

namespace irscope::bisection {

/// Looks for an input that tells two stages apart. It varies the first input, and those that have
/// reached new code. The same stages and budget give the same inputs.
class InputSearch {
public:
  struct Budget {
    double seconds = 0;
    /// Small code needs no more inputs than this, however fast it runs.
    int inputCount = 0;
  };

  /// `pair` and `space` must outlive it.
  InputSearch(StagePair &pair, const InputSpace &space, IrConstants constants, Budget budget);

  /// Runs an input on which the stages are known to agree. Gives why no search can follow, if so.
  Result<std::optional<Error>> start(TestInput first);
  /// Goes on until an input separates the stages; none once the budget is spent.
  Result<std::optional<TestInput>> next();

  InputCounts counts() const;

private:
  std::vector<Mutant> nextBatch();
  bool isNews(const PairResult &result) const;
  void count(const PairResult &result);
  std::vector<bool> tiesIn(const TestInput &input) const;

  StagePair &pair_;
  const InputSpace &space_;
  InputGenerator generator_;
  const Budget budget_;
  uint64_t stepLimit_ = 0;
  bool checksEach_ = true;
  std::vector<TestInput> corpus_;
  std::set<std::string> seen_;
  std::set<std::vector<bool>> ties_;
  /// Each block is reached if some defined input has run it.
  std::vector<BlockCoverage> earlierBlocks_;
  std::vector<BlockCoverage> laterBlocks_;
  InputCounts counts_;
};

} // namespace irscope::bisection
