#include "replay/bisect/EntryBisector.h"

#include "core/producers/Producer.h"
#include "core/support/Parallel.h"
#include "core/trace/ShippedStage.h"
#include "replay/bisect/Contraction.h"
#include "replay/bisect/PassEdits.h"
#include "replay/bisect/StageRunner.h"
#include "replay/bisect/Wording.h"
#include "replay/driver/UndefinedBits.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// Running each of this many also finds what later stages heal. Where a compile is slow, that is
/// done only if halving finds no fault.
constexpr long fewStages = 48;

class EntryBisector final : Prober {
public:
  EntryBisector(const EntryCode &code, StageRunner &runner, const InputFacts &facts,
                ProbeLog &probes)
      : executor_(code.executor()), entry_(code.signature().entry), runner_(runner), facts_(facts),
        probes_(probes), points_(probes.points), plan_(executor_.forecast()) {
    executor_.forecast().noteEntry();
  }

  Result<void> run() {
    TRY(findReference());
    TRY(checkMapping());
    if (!probes_.reference)
      return {};
    TRY(search());
    if (effort() == Search::Effort::Ends)
      TRY(probeBeyondSharedLowering());
    if (!executor_.request().byTime)
      TRY(searchBeforeTranslations());
    const bool looksForBlame = !executor_.request().byTime;
    if (looksForBlame && probes_.searched.firstBad &&
        runner_.definedness() == StageRunner::Definedness::TooLarge &&
        TRY(runner_.checkLargeReference(points_[*probes_.reference]))) {
      TRY(findReference());
      if (!probes_.reference)
        return {};
      TRY(search());
      TRY(searchBeforeTranslations());
    }
    if (looksForBlame && probes_.searched.firstBad)
      TRY(examineCulprit(*probes_.searched.firstBad));
    if (looksForBlame)
      TRY(compareWithLaunch());
    probes_.written = runner_.oracle()->written();
    addCaveats(probes_.caveats, runner_.oracle()->caveats());
    if (looksForBlame)
      noteDefinedness();
    if (looksForBlame && probes_.searched.firstBad && probes_.undefinedBy.empty()) {
      probes_.undefinedBy = TRY(runner_.findBrokenAliasing());
      probes_.breaksAliasing = !probes_.undefinedBy.empty();
    }
    return {};
  }

private:
  Result<void> search() {
    probes_.searched =
        TRY(Search(points_, probes_.results, *probes_.reference, *this, executor_.width())
                .run(effort()));
    return {};
  }

  /// A translation may end in a nested pipeline, whose adaptor then shows the new code first.
  bool translates(const ProbePoint &point) const {
    if (!point.distinct || point.priority <= ProbePoint::Priority::Last || point.index() == 0)
      return false;
    const std::span stages = std::span(executor_.trace().stages()).subspan(point.stage - 1);
    return std::ranges::any_of(producers(), [&](const Producer &producer) {
      const auto wrapper = std::ranges::find(producer.wrappers, stages[0].argument, &Wrapper::pass);
      const bool isAdaptor = wrapper != producer.wrappers.end() &&
                             wrapper->kind == WrapperKind::Adaptor && stages.size() > 1;
      return std::ranges::count(producer.translations, stages[isAdaptor ? 1 : 0].argument) > 0;
    });
  }

  /// Wrong values that end at a translation have not been healed, so they are a fault all the same.
  Result<void> searchBeforeTranslations() {
    std::vector<std::optional<RunResult>> &results = probes_.results;
    const auto statusAt = [&](size_t position) -> Result<StageStatus> {
      if (!results[position])
        results[position] = TRY(probe({position})).front();
      return results[position]->status;
    };
    probes_.rightTranslation.reset();
    for (size_t position = *probes_.reference + 1;
         !probes_.searched.firstBad && position <= probes_.searched.end; ++position) {
      if (!translates(points_[position]) || TRY(statusAt(position - 1)) != StageStatus::Differs ||
          results[position - 1]->nearTolerance)
        continue;
      if (TRY(statusAt(position)) != StageStatus::Ok) {
        TRY(search());
        continue;
      }
      const std::vector earlierPoints(points_.begin(), points_.begin() + position);
      std::vector earlier(results.begin(), results.begin() + position);
      const SearchResult found =
          TRY(Search(earlierPoints, earlier, *probes_.reference, *this, executor_.width())
                  .run(effort()));
      std::ranges::move(earlier, results.begin());
      if (found.firstBad && found.lastGood &&
          results[*found.firstBad]->status == StageStatus::Differs) {
        probes_.searched = found;
        probes_.rightTranslation = position;
      }
    }
    return {};
  }

  Result<void> compareWithLaunch() {
    using enum OutsideMatch::Kind;
    const SearchResult &searched = probes_.searched;
    probes_.interpreter = TRY(runner_.match(points_[*probes_.reference], facts_.interpreted));
    if (searched.firstBad) {
      if (probes_.interpreter.kind == Misses &&
          probes_.results[*searched.firstBad]->status == StageStatus::Differs)
        probes_.firstBadIsRight =
            TRY(runner_.match(points_[*searched.firstBad], facts_.interpreted)).kind == Matches;
      return {};
    }
    if (const OutsideMatch last = TRY(runner_.match(points_[searched.end], facts_.recorded));
        last.kind == Misses)
      probes_.unreproduced =
          fmt::format("the replay of {} does not give what launch {} gave on the {} device: {}",
                      stageName(probes_.indexAt(searched.end)), facts_.launch->number,
                      facts_.launch->device, last.reason);
    return {};
  }

  /// The reference cannot clear a pass that its replay is lowered with. Where that pass runs again,
  /// a stage in between may do without it.
  Result<void> probeBeyondSharedLowering() {
    if (probes_.searched.firstBad)
      return {};
    std::vector<std::string> shared = probes_.results[*probes_.reference]->loweringPasses;
    std::set<std::string> seen;
    bool anyIsWrong = false;
    for (size_t position = *probes_.reference + 1; position < probes_.searched.end; ++position) {
      const Stage &stage = executor_.trace().stages()[points_[position].stage - 1];
      const auto isIt = [&](const std::string &name) { return isNamed(stage, name); };
      const size_t before = position - 1;
      if (seen.insert(stage.pass).second || !points_[position].distinct ||
          std::ranges::none_of(shared, isIt))
        continue;
      if (!probes_.results[before])
        probes_.results[before] = TRY(probe({before})).front();
      if (!probes_.isOk(before)) {
        anyIsWrong |= probes_.results[before]->ran();
        continue;
      }
      std::erase_if(shared, [&](const std::string &name) {
        return std::ranges::count(probes_.results[before]->loweringPasses, name) == 0;
      });
    }
    return anyIsWrong ? search() : Result<void>();
  }

  void noteDefinedness() {
    using enum StageRunner::Definedness;
    const std::vector<UndefinedOutput> &undefined = runner_.oracle()->reference().undefined;
    if (runner_.definedness() == Undefined)
      probes_.undefinedBy = runner_.definednessReason();
    else if (const auto poison = std::ranges::find(undefined, true, &UndefinedOutput::isPoison);
             poison != undefined.end() && !probes_.written.anything)
      probes_.undefinedBy = describe(*poison);
    else if (runner_.definedness() != Defined)
      probes_.caveats.push_back(
          {CaveatKind::Undefined,
           fmt::format("No stage was checked for undefined behaviour, since {} could not be: {}.",
                       stageName(probes_.indexAt(*probes_.reference)),
                       runner_.definedness() == TooLarge ? "it runs too long"
                                                         : runner_.definednessReason())});
  }

  Result<std::vector<RunResult>> probe(const std::vector<size_t> &positions) override {
    std::vector<RunResult> found(positions.size());
    const auto run = [&](size_t i) -> Result<void> {
      found[i] = told(positions[i], TRY(runner_.tryPoint(points_[positions[i]])));
      plan_.advance();
      return {};
    };
    TRY(inParallel(positions.size(), run, static_cast<int>(executor_.width())));
    return found;
  }

  void expect(double count) override { plan_.setPoints(count); }

  Result<RunResult> confirm(size_t position, bool thoroughly) override {
    return told(position,
                TRY(runner_.confirm(points_[position], *probes_.results[position], thoroughly)));
  }

  RunResult told(size_t position, RunResult result) const {
    const int index = probes_.indexAt(position);
    executor_.tell(entry_, checkOf(index, index, result));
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
      if (!points_[position].distinct ||
          points_[position].priority == ProbePoint::Priority::Never ||
          (++waited < step && position != lastDistinct))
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
    if (facts_.startsAtEnds)
      return Search::Effort::Ends;
    if (runner_.isExpensive() && facts_.hasCheckedPieces)
      return Search::Effort::Frugal;
    const bool isCheap = !runner_.isExpensive() &&
                         std::ranges::count(points_, true, &ProbePoint::distinct) <= fewStages;
    if (!isCheap)
      return Search::Effort::Halve;
    return executor_.producerOf(points_.back().stage).replayCompileMs > Producer().replayCompileMs
               ? Search::Effort::EachUnlessWrong
               : Search::Effort::EachUnlessItHangs;
  }

  Result<void> examineCulprit(size_t position) {
    const ProbePoint &point = points_[position];
    const std::optional<size_t> lastGood = probes_.searched.lastGood;
    if (!lastGood)
      return {};
    const RunResult &bad = *probes_.results[position];
    probes_.isFusion = bad.status == StageStatus::Differs &&
                       isShipped(TRY(executor_.trace().stage(point.stage))) &&
                       TRY(runner_.fuses(points_[*lastGood], point));
    if (probes_.isFusion)
      probes_.permitted = leaveToContract(executor_.trace(), point.stage);
    else if (bad.status == StageStatus::Differs && TRY(runner_.permits(points_[*lastGood], point)))
      probes_.permitted = fmt::format(
          "the fast-math or contraction flags in {} let operations round in another way, which "
          "can move the results that far",
          stageName(probes_.indexAt(*lastGood)));
    if (executor_.request().namesOperation)
      probes_.witness = TRY(runner_.witnessOf(points_[*lastGood], point, bad));
    if (bad.status != StageStatus::Timeout && !bad.isUndefined)
      probes_.unmappedCulprit = TRY(runner_.tryUnmapped(point));
    const StageRecord record = TRY(executor_.trace().stageRecord(point.stage));
    if (record.beforeDump != 0 && record.afterDump != 0 && *lastGood + 1 == position) {
      const RunResult input = TRY(runner_.tryPoint({point.stage, Side::Before}));
      probes_.inputIsBad = input.status == bad.status && !input.nearTolerance;
    }
    if (bad.status == StageStatus::Fault && !bad.isUndefined)
      if (const auto plain = TRY(runner_.tryUnmapped(points_[*lastGood], /*evenIfExpensive=*/true));
          plain && plain->status == StageStatus::Fault)
        probes_.earlierFault = plain->reason;
    return {};
  }

  CachedExecutor &executor_;
  const std::string &entry_;
  StageRunner &runner_;
  const InputFacts &facts_;
  ProbeLog &probes_;
  const std::vector<ProbePoint> &points_;
  Forecast::Plan plan_;
};

} // namespace

Result<ProbeLog> bisectOn(EntryCode &code, std::vector<ProbePoint> points, Inputs inputs,
                          const LaunchOptions &launch, const InputFacts &facts) {
  ProbeLog probes{.points = std::move(points), .hasExpected = !facts.expected.empty()};
  StageRunner runner(code, std::move(inputs), launch, facts.expected);
  TRY(EntryBisector(code, runner, facts, probes).run());
  probes.input.launch = runner.launchUsed();
  return probes;
}

StageCheck checkOf(int index, int sameAs, const std::optional<RunResult> &result) {
  if (!result)
    return {.index = index, .sameAs = sameAs};
  return {index, result->status, sameAs, result->reason, result->caveats, result->cost};
}

} // namespace irscope::bisection
