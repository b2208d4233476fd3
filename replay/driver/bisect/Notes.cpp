#include "replay/driver/bisect/Notes.h"

#include "replay/driver/bisect/Slowdown.h"
#include "replay/driver/bisect/Wording.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// Of each kind of note.
constexpr size_t listedLimit = 4;

class NoteTaker {
public:
  NoteTaker(const Trace &trace, const Evidence &evidence, const EntryBisection &answer)
      : trace_(trace), evidence_(evidence), findings_(evidence.findings), answer_(answer) {}

  void onCulprit() {
    if (!answer_.culprit)
      return;
    const Culprit &culprit = *answer_.culprit;
    if (culprit.suspects.size() > 1) {
      const StageCheck &first = checkAt(culprit.stages.first);
      add("The range cannot be narrowed, since its earlier stages do not run. At stage {}: {}.",
          first.index, first.reason);
    }
    if (culprit.wrapperIsLikely)
      add("The log shows no nesting, so a change that the wrapper made by itself would show under "
          "this stage too; --mlir-print-ir-before-all would tell them apart.");
    if (trialAt(*findings_.firstBad).slight)
      add("The differences are slight, and may be rounding; --rtol and --atol let them pass.");
    if (evidence_.unmappedCulprit && evidence_.unmappedCulprit->status == StageStatus::Ok)
      add("Stage {} is right when its parallel loops run in order. So its iterations race, its "
          "mapping is wrong, or irscope maps it wrongly.",
          culprit.firstBad);
    for (size_t i = 0; i < std::min(findings_.furtherChanges.size(), listedLimit); ++i) {
      const size_t position = findings_.furtherChanges[i];
      add("At stage {0} it goes wrong in another way, which may be a second fault: {1}.",
          evidence_.indexAt(position), trialAt(position).reason);
    }
  }

  void onHealed() {
    for (size_t i = 0; i < std::min(answer_.passing.size(), listedLimit); ++i)
      add("A passing disagreement at {}, which later stages heal: {}.",
          rangeName(answer_.passing[i]), trialAt(findings_.passing[i].first).reason);
    if (findings_.drift)
      add("From stage {} on, the results are slightly off, which was let pass: {}.",
          evidence_.indexAt(*findings_.drift), trialAt(*findings_.drift).reason);
  }

  Result<void> onStart(bool isLimited) {
    const int reference = *answer_.reference;
    const auto failed = std::ranges::find_if(evidence_.trials, &std::optional<Trial>::has_value);
    if (const size_t position = failed - evidence_.trials.begin(); position < evidence_.reference)
      add("The first that runs to its end is stage {}{}. At {}: {}.", reference,
          evidence_.hasExpected ? "" : ", so the passes up to there went unchecked",
          stageName(evidence_.indexAt(position)), trialAt(position).reason);
    if (reference == 0 || isLimited)
      return {};
    if (evidence_.hasExpected) {
      if (answer_.culprit && !answer_.culprit->lastGood)
        add("No stage gives the expected values. The blame rests on the input giving them; "
            "--input FILE would check that.");
      return {};
    }
    // A lone stage is mostly a file of IR, which no pass has made.
    if (answer_.stages.size() == 1)
      return {};
    std::vector<std::string> blind;
    const int end = answer_.culprit ? answer_.culprit->stages.first : answer_.stages.back().index;
    for (const Point &point : evidence_.points) {
      if (!point.distinct || point.index() < reference || point.index() > end)
        continue;
      const StageRecord record = TRY(trace_.stageRecord(point.stage));
      if (!record.before && (point.index() == reference || !answer_.culprit || point.index() < end))
        blind.push_back(fmt::format("{} ({})", point.stage, passName(record.stage)));
      // Whatever comes later is compared with this.
      if (TRY(showsWholeProgram(trace_, point.stage)))
        break;
    }
    if (blind.empty())
      return {};
    std::string list = blind.front();
    for (size_t i = 1; i < std::min(blind.size(), listedLimit); ++i)
      list += ", " + blind[i];
    if (blind.size() > listedLimit)
      list += fmt::format(" and {} more", blind.size() - listedLimit);
    add("Stage{} {} went unchecked, since the log does not show {} input; --input FILE or --expect "
        "would cover that.",
        blind.size() == 1 ? "" : "s", list, blind.size() == 1 ? "its" : "their");
    return {};
  }

  void onEnd() {
    const int end = evidence_.indexAt(findings_.end);
    const auto beyond = std::ranges::find_if(answer_.stages, [&](const StageCheck &stage) {
      return stage.index > end && stage.status != StageStatus::Skipped;
    });
    if (answer_.culprit)
      return;
    if (beyond != answer_.stages.end())
      add("It cannot be run at {}: {}.", rangeName({beyond->index, answer_.stages.back().index}),
          beyond->reason);
    const auto skipped = std::ranges::count_if(answer_.stages, [&](const StageCheck &stage) {
      return stage.index < end && stage.index == stage.sameAs &&
             stage.status == StageStatus::Skipped;
    });
    if (skipped > 0)
      add("{} distinct stages in between were not run; --all would also find a fault that later "
          "stages heal.",
          skipped);
  }

  void onMapping() {
    const std::optional<Trial> &plain = evidence_.unmappedReference;
    if (!evidence_.mappingFault.empty())
      add("The first stage does not do the same with its parallel loops mapped by irscope as with "
          "them run in order ({}). Either they race or irscope is at fault, so every stage's "
          "parallel loops were run in order.",
          evidence_.mappingFault);
    else if (plain && plain->status != StageStatus::Ok && plain->status != StageStatus::Differs)
      add("The reference could not be checked against a lowering with no GPU mapping: {}.",
          plain->reason);
  }

  /// Those of the points that the answer rests on.
  void onCaveats() {
    std::vector<std::string> said;
    for (const std::optional<size_t> position :
         {findings_.firstBad, findings_.lastGood, evidence_.reference}) {
      if (!position)
        continue;
      const auto say = [&](const std::string &caveat, std::string_view kind) {
        if (said.size() < listedLimit && std::ranges::count(said, caveat) == 0)
          add("{} {}: {}.", kind, stageName(evidence_.indexAt(*position)),
              said.emplace_back(caveat));
      };
      for (const std::string &approximation : trialAt(*position).approximations)
        say(approximation, "Approximate at");
      for (const std::string &warning : trialAt(*position).warnings)
        say(warning, "At");
    }
    std::ranges::copy(evidence_.notes, std::back_inserter(notes));
  }

  void onTime() {
    if (findings_.firstBad)
      add("The results go wrong at stage {}, so the costs from there on may not be comparable: {}.",
          evidence_.indexAt(*findings_.firstBad), trialAt(*findings_.firstBad).reason);
    if (evidence_.unmappedReference)
      add("Until the pipeline maps its loops to the GPU, the figures are those of irscope's "
          "mapping.");
    if (std::ranges::any_of(answer_.stages, [](const StageCheck &stage) {
          return stage.cost && !isMeasured(stage);
        }))
      add("Stages that launch no kernel are left out.");
  }

  std::vector<std::string> notes;

private:
  template <typename... Args> void add(fmt::format_string<Args...> format, Args &&...args) {
    notes.push_back(fmt::format(format, std::forward<Args>(args)...));
  }
  const Trial &trialAt(size_t position) const { return *evidence_.trials[position]; }
  const StageCheck &checkAt(int index) const {
    return *std::ranges::find(answer_.stages, index, &StageCheck::index);
  }

  const Trace &trace_;
  const Evidence &evidence_;
  const Findings &findings_;
  const EntryBisection &answer_;
};

} // namespace

Result<std::vector<std::string>> notesOn(const Trace &trace, const BisectRequest &request,
                                         const Evidence &evidence, const EntryBisection &answer) {
  NoteTaker taker(trace, evidence, answer);
  if (request.byTime) {
    taker.onTime();
  } else {
    taker.onCulprit();
    taker.onHealed();
    TRY(taker.onStart(request.from.value_or(0) > 0));
  }
  taker.onEnd();
  taker.onMapping();
  taker.onCaveats();
  return std::move(taker.notes);
}

} // namespace irscope::bisection
