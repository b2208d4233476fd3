#pragma once

#include "replay/bisect/RunResult.h"

#include <atomic>
#include <mutex>

namespace irscope::bisection {

/// What a run that ended has left.
struct Observed {
  std::vector<Output> outputs;
  std::string printed;
  /// Its matrix products round their f32 inputs to 11 bits.
  bool usesTf32 = false;
  /// See RunOutputs.
  bool printsInOrder = false;
  /// What the globals among the outputs held before the entry ran.
  std::vector<Output> initialGlobals;
};

/// Says whether a stage's outputs are right. Any thread may use it.
class OutputOracle {
public:
  /// Runs the reference on other inputs; gives none where that does not end well.
  using Rerun = std::function<Result<std::optional<Observed>>(std::vector<Array>)>;

  /// `inputs` must outlive it. `rerun` is called at most `rerunCount` times, and only to explain a
  /// slight difference.
  OutputOracle(Observed reference, const std::vector<Array> &inputs, const Tolerance &tolerance,
               Rerun rerun, int rerunCount);

  /// From now on, compares these outputs and no others. Fails with BadInput where they do not fit.
  Result<void> expect(const std::vector<Output> &values);

  /// Sets the result's status, reason, differences, deviation and other change.
  Result<void> oracle(const Observed &actual, RunResult &result);
  /// Of any two runs.
  Result<Comparison> compare(const Observed &expected, const Observed &actual);

  const Observed &reference() const { return reference_; }
  /// What the reference leaves to compare.
  struct Written {
    bool anything = true;
    /// Of the elements that it writes, the share that is NaN or infinite: in all, and in the output
    /// that has most.
    double nanShare = 0;
    double greatestNanShare = 0;
  };
  Written written() const;
  /// What was let pass beyond the usual tolerance, and why the outputs may prove little.
  Caveats caveats() const;

private:
  Comparison compareWith(const Observed &expected, const Observed &actual, bool allowsTf32,
                         const std::map<std::string, double> &noise) const;
  std::optional<Deviation> deviationOf(const Observed &actual) const;
  Result<std::map<std::string, double>> measureNoise();
  std::string otherChangeIn(const Observed &actual) const;
  bool isCompared(const std::string &output) const;
  const Array *initialValueOf(const std::string &output) const;

  const Observed reference_;
  const std::vector<Array> &inputs_;
  const Tolerance tolerance_;
  const Rerun rerun_;
  const int rerunCount_;
  std::optional<Observed> expected_;
  std::once_flag noiseMeasured_;
  Result<std::map<std::string, double>> noise_;
  std::atomic<bool> allowedTf32_ = false;
  std::atomic<bool> allowedNoise_ = false;
};

} // namespace irscope::bisection
