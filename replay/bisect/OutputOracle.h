#pragma once

#include "replay/bisect/Memo.h"
#include "replay/bisect/RunResult.h"
#include "replay/bisect/Spread.h"

#include <atomic>
#include <mutex>

namespace irscope::bisection {

/// How a stage's outputs compare with values that no replay gave.
struct OutsideMatch {
  enum class Kind : uint8_t {
    Unknown,
    Matches,
    Unclear, ///< They differ by more than is let pass, but rounding may be why.
    Misses,
  };
  Kind kind = Kind::Unknown;
  /// The first difference.
  std::string reason;
};

/// What in a GPU's own arithmetic explains a difference.
enum class Excuse : uint8_t { None, TensorCores, Approximations };
/// Looks for one between the values that are wanted and a stage's. `isOutside` if no replay gave
/// the former.
using ExcuseSearch =
    std::function<Result<Excuse>(const Observed &wanted, bool isOutside, const Observed &actual)>;

/// Says whether a stage's outputs are right. Any thread may use it.
class OutputOracle {
public:
  /// `inputs` must outlive it. `rerun` runs the reference, a few times `rerunCount` at most, and
  /// only to explain a difference. What is undefined in the reference is not compared.
  OutputOracle(Observed reference, const Inputs &inputs, const Tolerance &tolerance, Rerun rerun,
               int rerunCount);

  /// For a reference whose floats are not all inputs. `rerun` runs it with each sum moved by its
  /// last bit, in the way that a seed picks.
  using SumRerun = std::function<Result<std::optional<Observed>>(uint64_t seed)>;
  void measureNoiseWith(SumRerun rerun) { sumRerun_ = std::move(rerun); }

  /// From now on, compares these outputs and no others. Fails with BadInput where they do not fit.
  Result<void> expect(const std::vector<Output> &values);

  /// Sets the result's status, reason, differences, deviation and other change. `rerun` runs
  /// that stage.
  Result<void> oracle(Observed actual, const Rerun &rerun, RunResult &result,
                      const ExcuseSearch &search = {});
  /// `values` may come from a run that sums in another order, and rounds in other places.
  Result<OutsideMatch> match(const std::vector<Output> &values, Observed actual,
                             const ExcuseSearch &search = {});
  /// Of any two runs.
  Result<Comparison> compare(Observed expected, Observed actual);
  /// Whether the stage's results differ from the reference's in their last bits, on floats that
  /// are drawn at random. If so it reorders, fuses or approximates.
  Result<bool> roundsDifferently(const Rerun &rerun);

  /// The first of a stage's undefined outputs that the reference defines; else null. `rerun` runs
  /// that stage.
  Result<const UndefinedOutput *> newlyUndefined(std::span<const UndefinedOutput> earlier,
                                                 std::span<const UndefinedOutput> later,
                                                 const Rerun &rerun);

  const Observed &reference() const { return reference_; }
  Written written() const { return writtenBy(reference_, inputs_.values); }
  /// What was let pass beyond the usual tolerance, and why the outputs may prove little.
  Caveats caveats() const;

private:
  Result<Comparison> compareDefined(const Observed &expected, const Observed &actual);
  Result<bool> isExcused(const Observed &wanted, bool isOutside, const Observed &actual,
                         const ExcuseSearch &search);
  Result<bool> isIllConditioned(const Observed &actual, const Rerun &rerun);
  Result<Spread> measureSpread(uint64_t ulps);
  Comparison compareWith(const Observed &expected, const Observed &actual, bool allowsTf32,
                         const std::map<std::string, double> &noise) const;
  std::optional<Deviation> deviationOf(const Observed &actual) const;
  Result<std::map<std::string, double>> measureNoise();
  std::string otherChangeIn(const Observed &actual) const;
  bool isCompared(const std::string &output) const;

  Observed reference_;
  const Inputs &inputs_;
  const Tolerance tolerance_;
  const Rerun rerun_;
  SumRerun sumRerun_;
  const int rerunCount_;
  std::optional<Observed> expected_;
  std::once_flag noiseMeasured_;
  Result<std::map<std::string, double>> noise_;
  Memo<Result<Spread>> spreads_;
  std::atomic<bool> allowedSpread_ = false;
  std::atomic<bool> allowedTf32_ = false;
  std::atomic<bool> allowedNoise_ = false;
  std::atomic<bool> allowedTensorCores_ = false;
  std::atomic<bool> allowedApproximations_ = false;
};

} // namespace irscope::bisection
