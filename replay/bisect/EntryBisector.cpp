#include "replay/bisect/EntryBisector.h"

#include "core/support/Parallel.h"
#include "replay/bisect/StageRunner.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// Running this many takes a few seconds, and also finds what later stages heal.
constexpr long fewStages = 48;
/// An output with more NaN than this can hide a fault.
constexpr double hidingNanShare = 0.25;

class EntryBisector final : Prober {
public:
  EntryBisector(CachedExecutor &executor, const Entry &entry, StageRunner &results,
                ProbeLog &probes)
      : executor_(executor), entry_(entry), runner_(results), probes_(probes),
        points_(probes.points) {}

  Result<void> run() {
    TRY(findReference());
    TRY(checkMapping());
    if (!probes_.reference)
      return {};
    probes_.searched =
        TRY(Search(points_, probes_.results, *probes_.reference, *this, executor_.width())
                .run(effort()));
    if (probes_.searched.firstBad && !executor_.request().byTime)
      TRY(examineCulprit(*probes_.searched.firstBad));
    probes_.written = runner_.oracle()->written();
    addCaveats(probes_.caveats, runner_.oracle()->caveats());
    return {};
  }

private:
  Result<std::vector<RunResult>> probe(const std::vector<size_t> &positions) override {
    std::vector<RunResult> found(positions.size());
    std::mutex telling;
    const auto run = [&](size_t i) -> Result<void> {
      RunResult result = TRY(runner_.tryPoint(points_[positions[i]]));
      const std::scoped_lock lock(telling);
      found[i] = told(positions[i], std::move(result));
      return {};
    };
    TRY(inParallel(positions.size(), run, static_cast<int>(executor_.width())));
    return found;
  }

  Result<RunResult> confirm(size_t position, bool thoroughly) override {
    return told(position,
                TRY(runner_.confirm(points_[position], *probes_.results[position], thoroughly)));
  }

  RunResult told(size_t position, RunResult result) const {
    if (const auto &onStage = executor_.request().onStage) {
      const int index = probes_.indexAt(position);
      onStage(entry_.signature.entry, checkOf(index, index, result));
    }
    return result;
  }

  /// A stage that cannot be compiled says nothing of the next. One that fails on these inputs makes
  /// it likely that the next does too, so the steps grow.
  Result<void> findReference() {
    constexpr int hangLimit = 2;
    probes_.reference.reset();
    probes_.results.assign(points_.size(), std::nullopt);
    const size_t lastDistinct =
        points_.rend() - 1 -
        std::ranges::find(points_.rbegin(), points_.rend(), true, &ProbePoint::distinct);
    size_t step = 1;
    size_t waited = 0;
    int hangCount = 0;
    for (size_t position = 0; position < points_.size() && hangCount < hangLimit; ++position) {
      if (!points_[position].distinct || (++waited < step && position != lastDistinct))
        continue;
      waited = 0;
      const RunResult &result = probes_.results[position].emplace(
          told(position, TRY(runner_.tryAsReference(points_[position]))));
      if (runner_.oracle() != nullptr) {
        probes_.reference = position;
        break;
      }
      if (result.needsOptions)
        return fail(ErrorKind::BadInput, "{}", result.reason);
      hangCount += result.status == StageStatus::Timeout;
      if (result.status != StageStatus::Unsupported && !executor_.request().all)
        step += (step + 1) / 2;
    }
    return {};
  }

  /// So that a fault of the replay's own pipeline is not laid on the user's.
  Result<void> checkMapping() {
    const auto first = std::ranges::find_if(probes_.results, [](const auto &result) {
      return result && result->ran() && result->status != StageStatus::Timeout;
    });
    if (first == probes_.results.end())
      return {};
    const RunResult &mapped = **first;
    const size_t position = first - probes_.results.begin();
    const std::optional<RunResult> plain = TRY(runner_.tryUnmapped(points_[position]));
    if (position == probes_.reference)
      probes_.unmappedReference = plain;
    if (!plain || plain->nearTolerance || mapped.nearTolerance)
      return {};
    const bool plainEnds =
        plain->status == StageStatus::Ok || plain->status == StageStatus::Differs;
    if (!plainEnds || plain->status == mapped.status)
      return {};
    probes_.mappingFault = mapped.status == StageStatus::Ok ? "in order, " + plain->reason
                                                            : "mapped, " + mapped.reason;
    probes_.unmappedReference.reset();
    runner_.stopMapping();
    return findReference();
  }

  Search::Effort effort() const {
    if (executor_.request().all || executor_.request().byTime)
      return Search::Effort::Each;
    const bool isCheap = !runner_.isExpensive() &&
                         std::ranges::count(points_, true, &ProbePoint::distinct) <= fewStages;
    return isCheap ? Search::Effort::EachUnlessItHangs : Search::Effort::Halve;
  }

  Result<void> examineCulprit(size_t position) {
    const ProbePoint &point = points_[position];
    const std::optional<size_t> lastGood = probes_.searched.lastGood;
    if (!lastGood)
      return {};
    if (probes_.results[position]->status != StageStatus::Timeout)
      probes_.unmappedCulprit = TRY(runner_.tryUnmapped(point));
    const StageRecord record = TRY(executor_.trace().stageRecord(point.stage));
    if (record.beforeDump != 0 && record.afterDump != 0 && *lastGood + 1 == position) {
      const RunResult input = TRY(runner_.tryPoint({point.stage, Side::Before}));
      probes_.inputIsBad =
          input.status == probes_.results[position]->status && !input.nearTolerance;
    }
    if (probes_.results[position]->status == StageStatus::Fault)
      if (const auto plain = TRY(runner_.tryUnmapped(points_[*lastGood], /*evenIfExpensive=*/true));
          plain && plain->status == StageStatus::Fault)
        probes_.earlierFault = plain->reason;
    return {};
  }

  CachedExecutor &executor_;
  const Entry &entry_;
  StageRunner &runner_;
  ProbeLog &probes_;
  const std::vector<ProbePoint> &points_;
};

Result<ProbeLog> bisectEntryOn(CachedExecutor &executor, const StageSpan &compilation,
                               const Entry &entry, Inputs inputs,
                               const std::vector<Output> &expected) {
  ProbeLog probes{.points = pointsOf(compilation, entry), .hasExpected = !expected.empty()};
  if (!inputs.warnings.empty())
    probes.caveats.push_back(
        {CaveatKind::WeakInputs,
         fmt::format("Of the inputs: {}{}.", inputs.warnings.front(),
                     inputs.warnings.size() == 1 ? ""
                                                 : fmt::format("; the same goes for {} more",
                                                               inputs.warnings.size() - 1))});
  StageRunner results(executor, entry.signature, std::move(inputs), expected);
  TRY(EntryBisector(executor, entry, results, probes).run());
  return probes;
}

bool faultsFromTheStart(const ProbeLog &probes) {
  const auto first = std::ranges::find_if(
      probes.results, [](const auto &result) { return result && result->ran(); });
  return !probes.earlierFault.empty() ||
         (first != probes.results.end() && (*first)->status == StageStatus::Fault);
}

} // namespace

Result<ProbeLog> bisectEntry(CachedExecutor &executor, const StageSpan &compilation,
                             const Entry &entry, bool withUserValues) {
  const BisectRequest none;
  const BisectRequest &values = withUserValues ? executor.request() : none;
  const auto inputsWith = [&](Signs signs) {
    return makeInputs(entry.signature, values.replay.arguments, executor.request().replay.seed,
                      signs);
  };
  ProbeLog mixed = TRY(
      bisectEntryOn(executor, compilation, entry, TRY(inputsWith(Signs::Mixed)), values.expected));
  if (mixed.hasExpected || executor.request().byTime)
    return mixed;

  // A made-up zero may well be a divisor.
  if (faultsFromTheStart(mixed)) {
    Inputs others = TRY(inputsWith(Signs::NonZero));
    if (others.values == TRY(inputsWith(Signs::Mixed)).values)
      return mixed;
    ProbeLog nonZero = TRY(bisectEntryOn(executor, compilation, entry, std::move(others), {}));
    if (faultsFromTheStart(nonZero))
      return mixed;
    nonZero.caveats.push_back(
        {CaveatKind::WeakInputs,
         "The random integers were drawn from 1 to 7, since the entry faults with zeros among "
         "them; `replay` needs =1..7 after their --arg for the same inputs."});
    return nonZero;
  }
  if (mixed.searched.firstBad || mixed.written.greatestNanShare <= hidingNanShare)
    return mixed;

  // Roots and logarithms of negative inputs are NaN, whatever a pass does to them.
  ProbeLog positive =
      TRY(bisectEntryOn(executor, compilation, entry, TRY(inputsWith(Signs::Positive)), {}));
  if (!positive.reference || positive.written.nanShare >= mixed.written.nanShare)
    return mixed;
  positive.caveats.push_back({CaveatKind::WeakInputs,
                              "The random floats were drawn from 0 to 1, since with both signs the "
                              "stages agree on outputs that are largely NaN or infinite; `replay` "
                              "needs =0..1 after their --arg for the same "
                              "inputs."});
  return positive;
}

StageCheck checkOf(int index, int sameAs, const std::optional<RunResult> &result) {
  if (!result)
    return {.index = index, .sameAs = sameAs};
  return {index, result->status, sameAs, result->reason, result->caveats, result->cost};
}

} // namespace irscope::bisection
