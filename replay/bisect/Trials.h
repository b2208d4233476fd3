#pragma once

#include "replay/bisect/Bench.h"
#include "replay/bisect/Judge.h"
#include "replay/bisect/Memo.h"
#include "replay/driver/Arguments.h"

namespace irscope::bisection {

/// Runs one entry at any point, always on the same inputs. Equal text is compiled once, and equal
/// PTX is run once.
class Trials {
public:
  /// `bench` and `expected` must outlive it.
  Trials(Bench &bench, Signature signature, Inputs inputs, const std::vector<Output> &expected);

  /// Makes the point the reference if it runs to its end. Fails with BadInput where the expected
  /// values do not fit its outputs.
  Result<Trial> tryAsReference(const Point &point);
  /// Null until there is a reference, which the rest need.
  const Judge *judge() const { return judge_.get(); }
  /// Whether the reference takes the emulator long.
  bool isHeavy() const { return heavy_; }

  /// Any thread may call it, while no other function runs.
  Result<Trial> tryPoint(const Point &point);
  /// See Prober.
  Result<Trial> confirm(const Point &point, const Trial &known, bool thoroughly);

  /// Runs the point with its parallel loops in order on the host. None where it has none to map.
  Result<std::optional<Trial>> tryUnmapped(const Point &point, bool evenIfHeavy = false);
  /// Runs every point that way from now on, starting with a new reference.
  void stopMapping();

private:
  struct Run {
    Trial trial;
    std::optional<Observed> observed;
  };

  Result<ReplayModule> moduleAt(const Point &point) const;
  /// A failure concerns this point alone, unless it is Cancelled.
  Result<Bundle> compile(const Point &point, ReplayModule module, bool mapsLoops) const;
  Result<Bundle> compile(const Point &point, bool mapsLoops) const;

  /// The trial's status is Ok for any run that ends.
  Result<Run> run(const Bundle &bundle, std::vector<Array> values, int attempt, bool patiently);
  Result<Trial> runAsReference(const Bundle &bundle);
  Result<Trial> assess(const Bundle &bundle, const Run &done);
  Result<void> measure(const Bundle &bundle, StageCost &cost);
  int repeatCount(bool thoroughly) const;

  Bench &bench_;
  const Signature signature_;
  const Inputs inputs_;
  const std::vector<Output> &expected_;
  bool mapsLoops_ = true;
  bool heavy_ = false;
  bool printsInOrder_ = false;
  /// Of the reference, where it is a single launch.
  std::optional<Launch> launch_;
  /// The longest that a run has taken to end.
  std::atomic<double> slowestSeconds_ = 0;
  std::unique_ptr<Judge> judge_;
  Memo<Result<Trial>> byText_;
  Memo<Result<Trial>> byCode_;
};

} // namespace irscope::bisection
