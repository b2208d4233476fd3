#include "replay/bisect/EntryBlame.h"

#include "core/ir/IrLanguage.h"
#include "core/producers/Producer.h"
#include "core/query/module/StageText.h"
#include "replay/bisect/Clearance.h"
#include "replay/bisect/Doubts.h"
#include "replay/bisect/Drift.h"
#include "replay/bisect/EntryBisector.h"
#include "replay/bisect/EntryCaveats.h"
#include "replay/bisect/Obstacles.h"
#include "replay/bisect/Slowdown.h"
#include "replay/bisect/Tally.h"
#include "replay/bisect/Wording.h"

#include <algorithm>
#include <array>

namespace irscope::bisection {
namespace {

/// A point that was not run has the result of another in its row of equal code.
std::vector<StageCheck> checksOf(const StageSpan &compilation, const ProbeLog &probes) {
  const std::vector<ProbePoint> &points = probes.points;
  std::map<int, StageCheck> checks;
  for (size_t start = 0, end = 0; start < points.size(); start = end) {
    const std::optional<RunResult> *known = &probes.results[start];
    for (end = start + 1; end < points.size() && !points[end].distinct; ++end)
      if (!*known)
        known = &probes.results[end];
    int sameAs = points[start].index();
    for (size_t position = start; position < end; ++position) {
      const int index = points[position].index();
      if (const std::optional<RunResult> &own = probes.results[position]) {
        sameAs = own->status == (*known)->status ? sameAs : index;
        known = &own;
      }
      checks[index] = checkOf(index, sameAs, *known);
    }
  }
  const StageCheck *previous = nullptr;
  for (const Stage *stage : compilation.stages) {
    const IrLanguage &language = irLanguage(stage->language);
    StageCheck absent{stage->index, StageStatus::Unsupported, stage->index,
                      language.isRunnable ? "the entry starts at a later stage"
                                          : fmt::format("{} cannot be run", language.title)};
    if (previous != nullptr && previous->reason == absent.reason)
      absent.sameAs = previous->sameAs;
    previous = &checks.try_emplace(stage->index, std::move(absent)).first->second;
  }
  std::vector<StageCheck> list;
  list.reserve(checks.size());
  for (auto &[index, check] : checks)
    list.push_back(std::move(check));
  return list;
}

class Concluder {
public:
  Concluder(const Trace &trace, const BisectRequest &request, const StageSpan &compilation,
            const Entry &entry, const ProbeLog &probes, PassEdits &edits)
      : trace_(trace), request_(request), compilation_(compilation), entry_(entry), probes_(probes),
        searched_(probes.searched), edits_(edits), name_(spell(entry.signature.entry)),
        answer_{.entry = entry.signature.entry,
                .compilation = compilation.number,
                .stages = checksOf(compilation, probes),
                .inputs = probes.inputs,
                .launches = probes.launches} {}

  Result<EntryBlame> assignBlame() {
    if (probes_.reference)
      answer_.reference = probes_.indexAt(*probes_.reference);
    if (const std::optional<Doubt> obstacle =
            findObstacle(compilation_, entry_, probes_, request_.byTime)) {
      doubtAll(trace_, compilation_, entry_, *obstacle, answer_);
      answer_.summary = sentenceOf(obstacle->reason);
      answer_.caveats = probes_.caveats;
      return EntryBlame{std::move(answer_)};
    }
    const ClearanceRules rules(compilation_, entry_, probes_, edits_, request_.byTime);
    clear(rules);
    TRY(request_.byTime ? blameForTime() : blameForResults(rules));
    if (!answer_.culprit && !request_.byTime)
      answer_.drift = findDrift(probes_);
    answer_.caveats = caveatsOf(request_, probes_, answer_);
    return EntryBlame{std::move(answer_), restartAt_};
  }

private:
  void clear(const ClearanceRules &rules) {
    for (const Stage *stage : compilation_.stages) {
      if (!concerns(compilation_, entry_, *stage))
        continue;
      const std::optional<Doubt> doubt = rules.doubtOf(*stage);
      StageCheck &check = checkAt(stage->index);
      check.clearance = doubt ? Clearance::Unchecked : Clearance::Cleared;
      check.doubt = doubt.value_or(Doubt());
    }
    doubtWhatWasShipped();
    for (const Stretch &stretch : searched_.passing)
      answer_.passing.push_back({probes_.indexAt(stretch.first), lastWrongIndex(stretch)});
    answer_.outcome = outcomeOf(answer_.stages);
    answer_.summary = summaryOf(trace_, answer_.stages, name_, request_.byTime);
    if (probes_.interpreter.kind == OutsideMatch::Kind::Misses)
      answer_.summary += " No stage gives the results of Triton's interpreter.";
    if (answer_.outcome == BisectOutcome::Agree && answer_.stages.size() == 1 &&
        answer_.stages.front().clearance == Clearance::Needless)
      giveUp(fmt::format("There is only {} of {}, and no pass to check. To check a compile of it, "
                         "run `irscope bisect -- COMPILER ...`.",
                         stageName(*answer_.reference), name_));
  }

  /// The code that really ran did something that the replay of the last stage does not show.
  void doubtWhatWasShipped() {
    StageCheck &last = answer_.stages.back();
    const std::vector<Stage> &stages = trace_.stages();
    const bool endsCompilation = std::cmp_equal(last.index, stages.size()) ||
                                 stages[last.index].compilation != compilation_.number;
    if (probes_.unreproduced.empty() || !endsCompilation || last.clearance == Clearance::Unchecked)
      return;
    last.clearance = Clearance::Unchecked;
    last.doubt = {CaveatKind::StandIn, probes_.unreproduced,
                  "look for a race or a fault in ptxas, by bisecting on the device that ran it"};
  }

  void giveUp(std::string summary) {
    answer_.outcome = BisectOutcome::Inconclusive;
    answer_.summary = std::move(summary);
  }

  StageCheck &checkAt(int index) {
    return *std::ranges::lower_bound(answer_.stages, index, {}, &StageCheck::index);
  }

  /// With the stages after it that leave the code as it is.
  int lastWrongIndex(const Stretch &stretch) const {
    size_t last = stretch.last;
    while (!probes_.points[last + 1].distinct && !probes_.results[last + 1])
      ++last;
    return probes_.indexAt(last);
  }

  Result<void> blameForTime() {
    const std::vector<StageCheck> &stages = answer_.stages;
    const std::optional<Slowdown> slowdown = findSlowdown(stages);
    if (!slowdown)
      return {};
    Culprit culprit{.lastGood = stages[slowdown->before].index,
                    .status = StageStatus::Ok,
                    .firstBad = stages[slowdown->after].index,
                    .input = probes_.input};
    for (const ProbePoint &point : probes_.points)
      if (point.distinct && point.index() > *culprit.lastGood && point.index() <= culprit.firstBad)
        culprit.suspects.push_back(point.index());
    if (culprit.suspects.empty())
      culprit.suspects = {culprit.firstBad};
    return blame(std::move(culprit),
                 fmt::format("slows {} down: {}.", name_, slowdown->description));
  }

  Result<void> blameForResults(const ClearanceRules &rules) {
    if (!searched_.firstBad)
      return {};
    const RunResult &bad = *probes_.results[*searched_.firstBad];
    Culprit culprit{.status = bad.status,
                    .differences = bad.differences,
                    .firstBad = probes_.indexAt(*searched_.firstBad),
                    .reason = bad.reason,
                    .isUndefined = bad.isUndefined,
                    .input = probes_.input,
                    .permitted = probes_.permitted,
                    .witness = probes_.witness};
    if (searched_.lastGood)
      culprit.lastGood = probes_.indexAt(*searched_.lastGood);
    culprit.suspects = rules.suspectsOf(searched_.lastGood, *searched_.firstBad);
    if (startsWrong(culprit) || restsOnMadeUpConstants(culprit))
      return {};
    if (isMerelySlow(culprit))
      return {};
    const Stage &stage = trace_.stages()[culprit.firstBad - 1];
    if (culprit.lastGood && TRY(mayStartAnotherProgram(trace_, stage))) {
      withholdBlame(culprit, {CaveatKind::UnseenInput,
                              fmt::format("the results of {} change at stage {}, but the pipeline "
                                          "starts over there, perhaps on another program",
                                          name_, stage.index),
                              fmt::format("log with {}",
                                          irLanguage(stage.language).passManager.printBefore)});
      return {};
    }
    if (!culprit.permitted.empty() && !probes_.hasExpected &&
        culprit.firstBad != answer_.stages.back().index)
      restartAt_ = culprit.firstBad;
    const char *fusion =
        culprit.permitted.empty()
            ? "changes the results of {} by a fused multiply-add, which nothing in the IR allows."
            : "changes the results of {} by a fused multiply-add, as contraction permits.";
    const char *deed =
        probes_.isFusion                     ? fusion
        : !culprit.permitted.empty()         ? "changes the results of {}, as fast-math permits."
        : bad.isUndefined                    ? "makes {} undefined, where it was defined before."
        : bad.status == StageStatus::Fault   ? "makes {} fault."
        : bad.status == StageStatus::Timeout ? "makes {} run past the time limit."
        : bad.status == StageStatus::Varies  ? "makes the results of {} vary from run to run."
                                             : "changes the results of {}.";
    const std::string doubt = bad.status == StageStatus::Differs ? doubtLowering(stage) : "";
    return blame(std::move(culprit), fmt::format(fmt::runtime(deed), name_) + doubt);
  }

  /// The stage ran through the compiler's own lowering, whose fault a sound pass can bring out.
  /// Gives a sentence on that, or nothing.
  std::string doubtLowering(const Stage &culprit) {
    for (const Producer &producer : producers()) {
      if (producer.lowererOfLayouts == nullptr ||
          !producer.recognizes(culprit.argument, culprit.operation))
        continue;
      const std::string_view lowerer = producer.lowererOfLayouts(
          culprit.argument, dumpedText(trace_, culprit.index, Side::Before).value_or(""),
          dumpedText(trace_, culprit.index, Side::After).value_or(""));
      if (!lowerer.empty())
        return fmt::format(
            " It seems to change only layouts, which should change no value, so suspect "
            "{} too: irscope had to run that pass to lower them.",
            lowerer);
    }
    return "";
  }

  /// Expected values vouch for the compiler's input, unless it is seen to miss them. They say
  /// nothing of where --from starts.
  bool startsWrong(const Culprit &culprit) {
    if (culprit.lastGood || hasMadeUpConstants())
      return false;
    std::optional<Doubt> doubt;
    if (culprit.firstBad == 0) {
      giveUp(fmt::format("Even the compiler's input does not give the expected values. Either they "
                         "do not belong to this program and these arguments, or a pass that "
                         "irscope uses to run it is wrong: {}.",
                         culprit.reason));
      return true;
    }
    if (compilation_.startsAtResult) {
      doubt = {
          CaveatKind::WrongAlready,
          fmt::format(
              "stage {0} does not give the expected values, and no earlier one was seen to give "
              "them, so the fault is at or before stage {0}",
              culprit.firstBad),
          "give a lower --from, or none"};
    } else if (isInput(*compilation_.stages.front()) &&
               culprit.firstBad == compilation_.stages.front()->index) {
      doubt = {CaveatKind::WrongAlready, "the input itself does not give the expected values",
               "check that the --expect values belong to these arguments"};
    } else {
      return false;
    }
    for (StageCheck &check : answer_.stages)
      if (check.clearance == Clearance::Unchecked ||
          (check.index == culprit.firstBad && compilation_.startsAtResult)) {
        check.clearance = Clearance::Unchecked;
        check.doubt = *doubt;
      }
    giveUp(sentenceOf(fmt::format("{}: {}", doubt->reason, culprit.reason)));
    return true;
  }

  /// A dispatch that ends when it runs alone may be slow enough to make a model run out of time.
  bool isMerelySlow(const Culprit &culprit) {
    if (culprit.status != StageStatus::Timeout ||
        probes_.points[*searched_.firstBad].priority != ProbePoint::Priority::Last)
      return false;
    withholdBlame(culprit, {CaveatKind::EntryNotRun,
                            fmt::format("{} runs past the time limit from stage {} on, although "
                                        "the dispatch that was changed there ends",
                                        name_, culprit.firstBad),
                            "raise --timeout, or give smaller inputs with --arg"});
    restartAt_.reset();
    return true;
  }

  bool hasMadeUpConstants() const {
    return std::ranges::any_of(std::array{searched_.lastGood, searched_.firstBad}, [&](auto side) {
      return side && hasCaveat(probes_.results[*side]->caveats, CaveatKind::MadeUpConstants);
    });
  }

  /// A pass that has read the real data rightly disagrees with a stage that runs on other data.
  bool restsOnMadeUpConstants(const Culprit &culprit) {
    const auto mayHaveEdited = [&](int index) {
      const Stage &stage = trace_.stages()[index - 1];
      return (hasMadeUpConstants() || edits_.hasElidedConstants(stage)) &&
             edits_.touchesElidedConstants(stage);
    };
    if (culprit.lastGood ? std::ranges::none_of(culprit.suspects, mayHaveEdited)
                         : !hasMadeUpConstants())
      return false;
    const Doubt doubt = elidedConstants(
        culprit.lastGood
            ? fmt::format("the results of {} change at stage {}, but that may be the doing of "
                          "constants whose data the log leaves out",
                          name_, culprit.firstBad)
            : fmt::format(
                  "{} does not give the expected values, but runs on made-up data for constants "
                  "that the log leaves out",
                  name_));
    withholdBlame(culprit, doubt);
    return true;
  }

  /// The results change for a reason that may be no fault, so the later stages need a reference of
  /// their own.
  void withholdBlame(const Culprit &culprit, const Doubt &doubt) {
    for (StageCheck &check : answer_.stages)
      if (check.clearance == Clearance::Unchecked && (check.index > culprit.lastGood.value_or(0) ||
                                                      check.doubt.kind == CaveatKind::WrongAlready))
        check.doubt = doubt;
    StageCheck &bad = checkAt(culprit.firstBad);
    if (bad.index > 0) {
      bad.clearance = Clearance::Unchecked;
      bad.doubt = doubt;
    }
    if (culprit.lastGood && !probes_.hasExpected && &bad != &answer_.stages.back())
      restartAt_ = culprit.firstBad;
    answer_.outcome = outcomeOf(answer_.stages);
    answer_.summary = summaryOf(trace_, answer_.stages, name_, /*byTime=*/false);
    if (answer_.outcome != BisectOutcome::Partial)
      giveUp(sentenceOf(describe(doubt)));
  }

  /// `deed` ends the sentence whose subject the culprit is.
  Result<void> blame(Culprit culprit, const std::string &deed) {
    Stage stage = TRY(trace_.stage(culprit.suspects.back()));
    if (probes_.inputIsBad && stage.parent == 0) {
      culprit.stages = {*culprit.lastGood, culprit.firstBad};
      culprit.suspects.clear();
    } else {
      // What a wrapper does by itself shows in the input of the next pass that it runs.
      if (probes_.inputIsBad) {
        stage = TRY(trace_.stage(stage.parent));
        culprit.suspects.back() = stage.index;
      }
      culprit.stages = {culprit.suspects.front(), culprit.suspects.back()};
      culprit.wrapper = stage.parent != 0 ? stage.parent : TRY(likelyWrapperOf(trace_, stage));
      culprit.wrapperIsLikely = culprit.wrapper != stage.parent;
    }
    for (StageCheck &check : answer_.stages)
      if (std::ranges::binary_search(culprit.suspects, check.index)) {
        check.clearance = Clearance::Blamed;
        check.doubt = {};
      }
    answer_.outcome = BisectOutcome::Culprit;
    answer_.summary = subjectOf(trace_, culprit) + ' ' + deed;
    answer_.culprit = std::move(culprit);
    return {};
  }

  const Trace &trace_;
  const BisectRequest &request_;
  const StageSpan &compilation_;
  const Entry &entry_;
  const ProbeLog &probes_;
  const SearchResult &searched_;
  PassEdits &edits_;
  const std::string name_;
  EntryBisection answer_;
  std::optional<int> restartAt_;
};

} // namespace

Result<EntryBlame> assignBlame(const Trace &trace, const BisectRequest &request,
                               const StageSpan &compilation, const Entry &entry,
                               const ProbeLog &probes, PassEdits &edits) {
  return Concluder(trace, request, compilation, entry, probes, edits).assignBlame();
}

} // namespace irscope::bisection
