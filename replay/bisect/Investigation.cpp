#include "replay/bisect/Investigation.h"

#include "replay/bisect/Trials.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// Running this many takes a few seconds, and also finds what later stages heal.
constexpr long fewStages = 48;
/// An output with more NaN than this can hide a fault.
constexpr double hidingNanShare = 0.25;

class Investigator final : Prober {
public:
  Investigator(Bench &bench, const Entry &entry, Trials &trials, Evidence &evidence)
      : bench_(bench), entry_(entry), trials_(trials), evidence_(evidence),
        points_(evidence.points) {}

  Result<void> run() {
    TRY(findReference());
    TRY(checkMapping());
    if (!evidence_.reference)
      return {};
    evidence_.findings =
        TRY(Search(points_, evidence_.trials, *evidence_.reference, *this, bench_.width())
                .run(effort()));
    if (evidence_.findings.firstBad && !bench_.request().byTime)
      TRY(examineCulprit(*evidence_.findings.firstBad));
    evidence_.written = trials_.judge()->written();
    addCaveats(evidence_.caveats, trials_.judge()->caveats());
    return {};
  }

private:
  Result<std::vector<Trial>> probe(const std::vector<size_t> &positions) override {
    std::vector<Trial> found;
    TRY(forEachInParallel(
        positions.size(), bench_.width(),
        [&](size_t i) { return trials_.tryPoint(points_[positions[i]]); },
        [&](size_t i, Trial trial) { found.push_back(told(positions[i], std::move(trial))); }));
    return found;
  }

  Result<Trial> confirm(size_t position, bool thoroughly) override {
    return told(position,
                TRY(trials_.confirm(points_[position], *evidence_.trials[position], thoroughly)));
  }

  Trial told(size_t position, Trial trial) const {
    if (const auto &onStage = bench_.request().onStage) {
      const int index = evidence_.indexAt(position);
      onStage(entry_.signature.entry, checkOf(index, index, trial));
    }
    return trial;
  }

  /// A stage that cannot be compiled says nothing of the next. One that fails on these inputs makes
  /// it likely that the next does too, so the steps grow.
  Result<void> findReference() {
    constexpr int hangLimit = 2;
    evidence_.reference.reset();
    evidence_.trials.assign(points_.size(), std::nullopt);
    const size_t lastDistinct =
        points_.rend() - 1 -
        std::ranges::find(points_.rbegin(), points_.rend(), true, &Point::distinct);
    size_t step = 1;
    size_t waited = 0;
    int hangCount = 0;
    for (size_t position = 0; position < points_.size() && hangCount < hangLimit; ++position) {
      if (!points_[position].distinct || (++waited < step && position != lastDistinct))
        continue;
      waited = 0;
      const Trial &trial = evidence_.trials[position].emplace(
          told(position, TRY(trials_.tryAsReference(points_[position]))));
      if (trials_.judge() != nullptr) {
        evidence_.reference = position;
        break;
      }
      if (trial.needsOptions)
        return fail(ErrorKind::BadInput, "{}", trial.reason);
      hangCount += trial.status == StageStatus::Timeout;
      if (trial.status != StageStatus::Unsupported && !bench_.request().all)
        step += (step + 1) / 2;
    }
    return {};
  }

  /// So that a fault of the replay's own pipeline is not laid on the user's.
  Result<void> checkMapping() {
    const auto first = std::ranges::find_if(evidence_.trials, [](const auto &trial) {
      return trial && trial->ran() && trial->status != StageStatus::Timeout;
    });
    if (first == evidence_.trials.end())
      return {};
    const Trial &mapped = **first;
    const size_t position = first - evidence_.trials.begin();
    const std::optional<Trial> plain = TRY(trials_.tryUnmapped(points_[position]));
    if (position == evidence_.reference)
      evidence_.unmappedReference = plain;
    if (!plain || plain->slight || mapped.slight)
      return {};
    const bool plainEnds =
        plain->status == StageStatus::Ok || plain->status == StageStatus::Differs;
    if (!plainEnds || plain->status == mapped.status)
      return {};
    evidence_.mappingFault = mapped.status == StageStatus::Ok ? "in order, " + plain->reason
                                                              : "mapped, " + mapped.reason;
    evidence_.unmappedReference.reset();
    trials_.stopMapping();
    return findReference();
  }

  Search::Effort effort() const {
    if (bench_.request().all || bench_.request().byTime)
      return Search::Effort::Each;
    const bool isCheap =
        !trials_.isHeavy() && std::ranges::count(points_, true, &Point::distinct) <= fewStages;
    return isCheap ? Search::Effort::EachUnlessItHangs : Search::Effort::Halve;
  }

  Result<void> examineCulprit(size_t position) {
    const Point &point = points_[position];
    const std::optional<size_t> lastGood = evidence_.findings.lastGood;
    if (!lastGood)
      return {};
    if (evidence_.trials[position]->status != StageStatus::Timeout)
      evidence_.unmappedCulprit = TRY(trials_.tryUnmapped(point));
    const StageRecord record = TRY(bench_.trace().stageRecord(point.stage));
    if (record.beforeDump != 0 && record.afterDump != 0 && *lastGood + 1 == position) {
      const Trial input = TRY(trials_.tryPoint({point.stage, Side::Before}));
      evidence_.inputIsBad = input.status == evidence_.trials[position]->status && !input.slight;
    }
    if (evidence_.trials[position]->status == StageStatus::Fault)
      if (const auto plain = TRY(trials_.tryUnmapped(points_[*lastGood], /*evenIfHeavy=*/true));
          plain && plain->status == StageStatus::Fault)
        evidence_.earlierFault = plain->reason;
    return {};
  }

  Bench &bench_;
  const Entry &entry_;
  Trials &trials_;
  Evidence &evidence_;
  const std::vector<Point> &points_;
};

Result<Evidence> investigateOn(Bench &bench, const Compilation &compilation, const Entry &entry,
                               Inputs inputs, const std::vector<Output> &expected) {
  Evidence evidence{.points = pointsOf(compilation, entry), .hasExpected = !expected.empty()};
  if (!inputs.warnings.empty())
    evidence.caveats.push_back(
        {CaveatKind::WeakInputs,
         fmt::format("Of the inputs: {}{}.", inputs.warnings.front(),
                     inputs.warnings.size() == 1 ? ""
                                                 : fmt::format("; the same goes for {} more",
                                                               inputs.warnings.size() - 1))});
  Trials trials(bench, entry.signature, std::move(inputs), expected);
  TRY(Investigator(bench, entry, trials, evidence).run());
  return evidence;
}

bool faultsFromTheStart(const Evidence &evidence) {
  const auto first = std::ranges::find_if(evidence.trials,
                                          [](const auto &trial) { return trial && trial->ran(); });
  return !evidence.earlierFault.empty() ||
         (first != evidence.trials.end() && (*first)->status == StageStatus::Fault);
}

} // namespace

Result<Evidence> investigate(Bench &bench, const Compilation &compilation, const Entry &entry,
                             bool withUserValues) {
  const BisectRequest none;
  const BisectRequest &values = withUserValues ? bench.request() : none;
  const auto inputsWith = [&](Signs signs) {
    return makeInputs(entry.signature, values.replay.arguments, bench.request().replay.seed, signs);
  };
  Evidence mixed =
      TRY(investigateOn(bench, compilation, entry, TRY(inputsWith(Signs::Mixed)), values.expected));
  if (mixed.hasExpected || bench.request().byTime)
    return mixed;

  // A made-up zero may well be a divisor.
  if (faultsFromTheStart(mixed)) {
    Inputs others = TRY(inputsWith(Signs::NonZero));
    if (others.values == TRY(inputsWith(Signs::Mixed)).values)
      return mixed;
    Evidence nonZero = TRY(investigateOn(bench, compilation, entry, std::move(others), {}));
    if (faultsFromTheStart(nonZero))
      return mixed;
    nonZero.caveats.push_back(
        {CaveatKind::WeakInputs,
         "The random integers were drawn from 1 to 7, since the entry faults with zeros among "
         "them; `replay` needs =1..7 after their --arg for the same inputs."});
    return nonZero;
  }
  if (mixed.findings.firstBad || mixed.written.greatestNanShare <= hidingNanShare)
    return mixed;

  // Roots and logarithms of negative inputs are NaN, whatever a pass does to them.
  Evidence positive =
      TRY(investigateOn(bench, compilation, entry, TRY(inputsWith(Signs::Positive)), {}));
  if (!positive.reference || positive.written.nanShare >= mixed.written.nanShare)
    return mixed;
  positive.caveats.push_back({CaveatKind::WeakInputs,
                              "The random floats were drawn from 0 to 1, since with both signs the "
                              "stages agree on outputs that are largely NaN or infinite; `replay` "
                              "needs =0..1 after their --arg for the same "
                              "inputs."});
  return positive;
}

StageCheck checkOf(int index, int sameAs, const std::optional<Trial> &trial) {
  if (!trial)
    return {.index = index, .sameAs = sameAs};
  return {index, trial->status, sameAs, trial->reason, trial->caveats, trial->cost};
}

} // namespace irscope::bisection
