#pragma once

#include "replay/bisect/CachedExecutor.h"
#include "replay/bisect/Memo.h"
#include "replay/bisect/OutputOracle.h"
#include "replay/driver/Arguments.h"

namespace irscope::bisection {

/// Runs one entry at any point, always on the same inputs. Equal text is compiled once, and equal
/// PTX is run once.
class StageRunner {
public:
  /// `executor` and `expected` must outlive it.
  StageRunner(CachedExecutor &executor, Signature signature, Inputs inputs,
              const std::vector<Output> &expected);

  /// Makes the point the reference if it runs to its end. Fails with BadInput where the expected
  /// values do not fit its outputs.
  Result<RunResult> tryAsReference(const ProbePoint &point);
  /// Null until there is a reference, which the rest need.
  const OutputOracle *oracle() const { return oracle_.get(); }
  /// Whether the reference takes the emulator long.
  bool isExpensive() const { return expensive_; }

  /// Any thread may call it, while no other function runs.
  Result<RunResult> tryPoint(const ProbePoint &point);
  /// See Prober.
  Result<RunResult> confirm(const ProbePoint &point, const RunResult &known, bool thoroughly);

  /// Runs the point with its parallel loops in order on the host. None where it has none to map.
  Result<std::optional<RunResult>> tryUnmapped(const ProbePoint &point,
                                               bool evenIfExpensive = false);
  /// Runs every point that way from now on, starting with a new reference.
  void stopMapping();

private:
  struct Run {
    RunResult result;
    std::optional<Observed> observed;
  };

  Result<ReplayModule> moduleAt(const ProbePoint &point) const;
  /// A failure concerns this point alone, unless it is Cancelled.
  Result<Bundle> compile(const ProbePoint &point, ReplayModule module, bool mapsLoops) const;
  Result<Bundle> compile(const ProbePoint &point, bool mapsLoops) const;

  /// The result's status is Ok for any run that ends.
  Result<Run> run(const Bundle &bundle, std::vector<Array> values, int attempt, bool patiently);
  Result<RunResult> runAsReference(const Bundle &bundle);
  Result<RunResult> assess(const Bundle &bundle, const Run &done);
  Result<void> measure(const Bundle &bundle, StageCost &cost);
  int repeatCount(bool thoroughly) const;

  CachedExecutor &executor_;
  const Signature signature_;
  const Inputs inputs_;
  const std::vector<Output> &expected_;
  bool mapsLoops_ = true;
  bool expensive_ = false;
  bool printsInOrder_ = false;
  /// Of the reference, where it is a single launch.
  std::optional<Launch> launch_;
  /// The longest that a run has taken to end.
  std::atomic<double> slowestSeconds_ = 0;
  std::unique_ptr<OutputOracle> oracle_;
  Memo<Result<RunResult>> byText_;
  Memo<Result<RunResult>> byCode_;
};

} // namespace irscope::bisection
