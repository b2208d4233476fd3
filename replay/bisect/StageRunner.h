#pragma once

#include "replay/bisect/EntryCode.h"
#include "replay/bisect/OutputOracle.h"
#include "replay/driver/Arguments.h"

namespace irscope::bisection {

/// Runs one entry at any point, always on the same inputs. Equal text is compiled once, and equal
/// PTX is run once.
class StageRunner {
public:
  /// `code` and `expected` must outlive it. `launch` has the sizes that stages leave open.
  StageRunner(EntryCode &code, Inputs inputs, const LaunchOptions &launch,
              const std::vector<Output> &expected);

  /// Makes the point the reference if it runs to its end. Fails with BadInput where the expected
  /// values do not fit its outputs.
  Result<RunResult> tryAsReference(const ProbePoint &point);
  /// Null until there is a reference, which the rest need.
  const OutputOracle *oracle() const { return oracle_.get(); }
  /// Whether the reference takes the emulator long.
  bool isExpensive() const { return expensive_; }

  /// What is known of the reference's undefined behaviour.
  enum class Definedness { TooLarge, Unknown, Defined, Undefined };
  Definedness definedness() const { return definedness_; }
  /// What is undefined, or why that is unknown.
  const std::string &definednessReason() const { return definednessReason_; }
  /// Checks a reference that was too large. Where it leaves outputs undefined, gives true and
  /// needs a new reference.
  Result<bool> checkLargeReference(const ProbePoint &reference);
  /// How the reference breaks strict aliasing on this input; empty where it is not seen to.
  Result<std::string> findBrokenAliasing();
  /// With the sizes that later stages took from the reference.
  LaunchOptions launchUsed() const;

  /// Any thread may call it, while no other function runs.
  Result<RunResult> tryPoint(const ProbePoint &point);
  /// See Prober.
  Result<RunResult> confirm(const ProbePoint &point, const RunResult &known, bool thoroughly);

  /// Unknown where there are no values, or the point does not run to its end.
  Result<OutsideMatch> match(const ProbePoint &point, const std::vector<Output> &values);

  /// Whether fast-math flags at `earlier` allow the results of `later`.
  Result<bool> permits(const ProbePoint &earlier, const ProbePoint &later);
  /// Whether `later` differs from `earlier` only by fusing multiplies and adds.
  Result<bool> fuses(const ProbePoint &earlier, const ProbePoint &later);

  /// `result` is that of `bad`. Null where it has no difference to follow.
  Result<std::shared_ptr<const Witness>> witnessOf(const ProbePoint &good, const ProbePoint &bad,
                                                   const RunResult &result);

  /// Runs the point with its parallel loops in order on the host. None where it has none to map.
  Result<std::optional<RunResult>> tryUnmapped(const ProbePoint &point,
                                               bool evenIfExpensive = false);
  /// Runs every point that way from now on, starting with a new reference.
  void stopMapping();

private:
  struct Run {
    RunResult result;
    std::optional<Observed> observed;
    uint64_t steps = 0;
  };

  /// The result's status is Ok for any run that ends.
  Result<Run> run(const Bundle &bundle, std::vector<Array> values, int attempt, bool patiently);
  Result<Run> emulate(const Bundle &bundle, const RunControl &control);
  Result<Run> runInstrumented(const ProbePoint &point, Instrumentation instrumentation,
                              uint64_t stepLimit, bool mapsLoops);
  Rerun rerunOf(const Code &code);
  /// For a run of `code` that gave `result`.
  ExcuseSearch excusesFor(const Code &code, const RunResult &result);
  Result<RunResult> runAsReference(const ProbePoint &point, const Code &code);
  Result<void> checkReference(const ProbePoint &point, uint64_t stepLimit);
  /// Turns a right result into a fault where the point is undefined.
  Result<RunResult> checkLater(const ProbePoint &point, RunResult result, bool mapsLoops);
  Result<RunResult> assess(const ProbePoint &point, const Code &code, const Run &done);
  /// Compares a run that ended with the reference, or with the expected values.
  Result<void> compare(const ProbePoint &point, const Code &code, const Observed &observed,
                       RunResult &result);
  Result<void> measure(const Bundle &bundle, StageCost &cost);
  int repeatCount(bool thoroughly) const;
  void forget();

  EntryCode &code_;
  CachedExecutor &executor_;
  const Inputs inputs_;
  const std::vector<Output> &expected_;
  /// Completed by the reference, where that is a single launch: a late stage may no longer state
  /// what it did.
  LaunchOptions launch_;
  std::atomic<bool> usedGrid_ = false;
  std::atomic<bool> usedBlock_ = false;
  std::atomic<bool> usedSharedBytes_ = false;
  bool mapsLoops_ = true;
  bool expensive_ = false;
  uint64_t referenceSteps_ = 0;
  bool hasFaulted_ = false;
  bool printsInOrder_ = false;
  FloatRules rules_;
  ProbePoint reference_;
  Code referenceCode_;
  Definedness definedness_ = Definedness::TooLarge;
  std::string definednessReason_;
  std::vector<UndefinedOutput> undefined_;
  uint64_t checkedStepLimit_ = 0;
  /// Some stage is undefined, so each is checked and not only those that the answer rests on.
  bool checksEach_ = false;
  /// The longest that a run has taken to end.
  std::atomic<double> slowestSeconds_ = 0;
  std::unique_ptr<OutputOracle> oracle_;
  Memo<Result<RunResult>> byText_;
  Memo<Result<RunResult>> byCode_;
};

} // namespace irscope::bisection
