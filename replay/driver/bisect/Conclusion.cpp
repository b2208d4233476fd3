#include "replay/driver/bisect/Conclusion.h"

#include "replay/driver/bisect/Investigation.h"
#include "replay/driver/bisect/Notes.h"
#include "replay/driver/bisect/Slowdown.h"
#include "replay/driver/bisect/Wording.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// A point that was not run has the trial of another in its row of equal code.
std::vector<StageCheck> checksOf(const Compilation &compilation, const Evidence &evidence) {
  const std::vector<Point> &points = evidence.points;
  std::map<int, StageCheck> checks;
  for (size_t start = 0, end = 0; start < points.size(); start = end) {
    const std::optional<Trial> *known = &evidence.trials[start];
    for (end = start + 1; end < points.size() && !points[end].distinct; ++end)
      if (!*known)
        known = &evidence.trials[end];
    int sameAs = points[start].index();
    for (size_t position = start; position < end; ++position) {
      const int index = points[position].index();
      if (const std::optional<Trial> &own = evidence.trials[position]) {
        sameAs = own->status == (*known)->status ? sameAs : index;
        known = &own;
      }
      checks[index] = checkOf(index, sameAs, *known);
    }
  }
  const StageCheck *previous = nullptr;
  for (const Stage *stage : compilation.stages) {
    StageCheck absent{stage->index, StageStatus::Unsupported, stage->index,
                      stage->language == Language::Machine ? "Machine IR cannot be run"
                                                           : "the entry starts at a later stage"};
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
  Concluder(const Trace &trace, const Evidence &evidence, EntryBisection &result)
      : trace_(trace), evidence_(evidence), result_(result), entry_(spell(result.entry)) {}

  /// Why the stages cannot be compared; empty where they can.
  std::string obstacle() const {
    if (!evidence_.reference) {
      const auto worst = std::ranges::max_element(
          evidence_.trials, {}, [](const auto &trial) { return trial ? 1 + trial->ran() : 0; });
      if (worst == evidence_.trials.end() || !*worst)
        return fmt::format("No stage of {} can be run.", entry_);
      return fmt::format("No stage of {} {}. At {}: {}.", entry_,
                         (*worst)->ran() ? "runs to its end on these inputs" : "can be run",
                         stageName(evidence_.indexAt(worst - evidence_.trials.begin())),
                         (*worst)->reason);
    }
    if (const Trial &first = *evidence_.trials[*evidence_.reference];
        first.status == StageStatus::Varies)
      return fmt::format("The results of {} vary already at {}, so no pass can be blamed: {}.",
                         entry_, stageName(*result_.reference), first.reason);
    return {};
  }

  Result<void> byResults(bool hasExpected) {
    const Findings &findings = evidence_.findings;
    for (const Stretch &stretch : findings.passing)
      result_.passing.push_back({evidence_.indexAt(stretch.first), lastWrongIndex(stretch)});
    if (findings.firstBad)
      return blameForResults();
    const auto ran = [&](size_t position) {
      return evidence_.trials[position] && evidence_.trials[position]->ran();
    };
    const size_t reference = *evidence_.reference;
    bool hasSecond = false;
    for (size_t position = reference + 1; position <= findings.end; ++position)
      hasSecond |= evidence_.points[position].distinct && (ran(position) || ran(findings.end));
    // Passes that change nothing cannot have changed the results.
    hasSecond |= reference == 0 && findings.end > 0 && findings.end + 1 == evidence_.points.size();

    if (!evidence_.trials[reference]->differences.agreement)
      result_.summary =
          fmt::format("{} has no output to compare; no stage that ran faults.", entry_);
    else if (!hasSecond)
      result_.summary =
          fmt::format("Only {} of {} can be run, so there is nothing to compare it with{}.",
                      stageName(*result_.reference), entry_,
                      hasExpected ? " but the expected values, which it gives" : "");
    else if (evidence_.nanShares.overall == 1 && !hasExpected)
      result_.summary =
          fmt::format("All that {} writes is NaN or infinite, so it proves nothing that its "
                      "stages agree; give other inputs with --arg.",
                      entry_);
    else
      agree(TRY(describeAgreement()));
    return {};
  }

  Result<void> byTime() {
    const std::vector<StageCheck> &stages = result_.stages;
    const std::optional<Slowdown> slowdown = findSlowdown(stages);
    if (slowdown) {
      const int before = stages[slowdown->before].index;
      const std::string subject =
          TRY(blame(before, stages[slowdown->after].index, StageStatus::Ok));
      result_.summary =
          fmt::format("{} slows {} down: {}.", subject, entry_, slowdown->description);
    } else if (std::ranges::count_if(stages, [](const StageCheck &stage) {
                 return isMeasured(stage) && stage.sameAs == stage.index;
               }) < 2) {
      result_.summary = fmt::format("Fewer than two stages of {} launch a kernel.", entry_);
    } else {
      agree(fmt::format("No pass slows {} down for good.", entry_));
    }
    return {};
  }

private:
  void agree(std::string summary) {
    result_.outcome = BisectOutcome::Agree;
    result_.summary = std::move(summary);
  }

  Result<std::string> describeAgreement() const {
    const int end = evidence_.indexAt(evidence_.findings.end);
    std::string text = fmt::format("No pass from {} to stage {} changes the results of {}",
                                   stageName(*result_.reference), end, entry_);
    if (!result_.passing.empty())
      text += fmt::format(" for good; what goes wrong at {} is healed",
                          rangeName(result_.passing.front()));
    // Dumps of other functions may come before the entry's first.
    const bool lacksStart = *evidence_.reference > 0 && !evidence_.hasExpected &&
                            TRY(firstStageDefining(trace_, result_.entry)) < *result_.reference;
    const bool lacksEnd = end < result_.stages.back().index;
    if (!lacksStart && !lacksEnd)
      return text + '.';
    return fmt::format("{}; {} stages cannot be run.", text,
                       !lacksEnd    ? "earlier"
                       : lacksStart ? "earlier and later"
                                    : "later");
  }

  /// With the stages after it that leave the code as it is.
  int lastWrongIndex(const Stretch &stretch) const {
    size_t last = stretch.last;
    while (!evidence_.points[last + 1].distinct && !evidence_.trials[last + 1])
      ++last;
    return evidence_.indexAt(last);
  }

  Result<void> blameForResults() {
    const Findings &findings = evidence_.findings;
    const Trial &bad = *evidence_.trials[*findings.firstBad];
    const int index = evidence_.indexAt(*findings.firstBad);
    if (index == 0) {
      result_.summary = fmt::format(
          "The input itself does not give the expected values, so no pass is to blame: {}.",
          bad.reason);
      return {};
    }
    if (evidence_.elidedConstantsChange) {
      result_.summary = fmt::format(
          "The results of {} change at stage {}, but so do constants whose data the log leaves "
          "out; log without the --mlir-elide options.",
          entry_, index);
      return {};
    }
    std::optional<int> lastGood;
    if (findings.lastGood)
      lastGood = evidence_.indexAt(*findings.lastGood);
    const std::string subject = TRY(blame(lastGood, index, bad.status));
    result_.culprit->differences = bad.differences;
    result_.culprit->reason = bad.reason;
    const char *deed = bad.status == StageStatus::Fault     ? "{} makes {} fault."
                       : bad.status == StageStatus::Timeout ? "{} makes {} run past the time limit."
                       : bad.status == StageStatus::Varies
                           ? "{} makes the results of {} vary from run to run."
                           : "{} changes the results of {}.";
    result_.summary = fmt::format(fmt::runtime(deed), subject, entry_);
    return {};
  }

  /// Sets the culprit, and gives it as the subject of a sentence.
  Result<std::string> blame(std::optional<int> lastGood, int firstBad, StageStatus status) {
    result_.outcome = BisectOutcome::Culprit;
    Culprit &culprit = result_.culprit.emplace(
        Culprit{.lastGood = lastGood, .status = status, .firstBad = firstBad});
    for (const Point &point : evidence_.points)
      if (point.distinct && point.index() > lastGood.value_or(0) && point.index() <= firstBad)
        culprit.suspects.push_back(point.index());
    if (culprit.suspects.empty())
      culprit.suspects = {firstBad};
    Stage stage = TRY(trace_.stage(culprit.suspects.back()));
    if (evidence_.inputIsBad && stage.parent == 0) {
      culprit.stages = {*lastGood, firstBad};
      culprit.suspects.clear();
      return fmt::format("A pass that the log does not show, between {} and stage {},",
                         stageName(*lastGood), firstBad);
    }
    // What a wrapper does by itself shows in the input of the next pass that it runs.
    if (evidence_.inputIsBad) {
      stage = TRY(trace_.stage(stage.parent));
      culprit.suspects = {stage.index};
    }
    culprit.stages = {culprit.suspects.front(), culprit.suspects.back()};
    culprit.wrapper = stage.parent != 0 ? stage.parent : TRY(likelyWrapperOf(trace_, stage));
    culprit.wrapperIsLikely = culprit.wrapper != stage.parent;
    if (culprit.suspects.size() > 1)
      return fmt::format("One of {} passes from stage {} to {}", culprit.suspects.size(),
                         culprit.stages.first, culprit.stages.last);
    if (culprit.wrapper == 0)
      return fmt::format("Stage {}, {},", stage.index, passName(stage));
    return fmt::format("Stage {}, {}, {}within {} (stage {}),", stage.index, passName(stage),
                       culprit.wrapperIsLikely ? "probably " : "",
                       passName(TRY(trace_.stage(culprit.wrapper))), culprit.wrapper);
  }

  const Trace &trace_;
  const Evidence &evidence_;
  EntryBisection &result_;
  const std::string entry_;
};

} // namespace

Result<EntryBisection> conclude(const Trace &trace, const BisectRequest &request,
                                const Compilation &compilation, const Entry &entry,
                                const Evidence &evidence) {
  EntryBisection result{.entry = entry.signature.entry,
                        .compilation = compilation.number,
                        .stages = checksOf(compilation, evidence)};
  if (evidence.reference)
    result.reference = evidence.indexAt(*evidence.reference);
  Concluder concluder(trace, evidence, result);
  result.summary = concluder.obstacle();
  if (!result.summary.empty())
    return result;
  TRY(request.byTime ? concluder.byTime() : concluder.byResults(evidence.hasExpected));
  result.notes = TRY(notesOn(trace, request, evidence, result));
  return result;
}

EntryBisection unchecked(const Compilation &compilation, const std::string &entry,
                         const Error &error) {
  EntryBisection result{.entry = entry,
                        .compilation = compilation.number,
                        .summary =
                            fmt::format("{} went unchecked: {}.",
                                        entry.empty() ? "The code" : spell(entry), error.message)};
  const StageStatus status = error.kind == ErrorKind::BadInput      ? StageStatus::Skipped
                             : error.kind == ErrorKind::Environment ? StageStatus::Error
                                                                    : StageStatus::Unsupported;
  for (const Stage *stage : compilation.stages)
    result.stages.push_back({stage->index, status, stage->index});
  return result;
}

} // namespace irscope::bisection
