#include "replay/driver/Bisect.h"

#include "core/analysis/StageDiff.h"
#include "replay/driver/EntryNames.h"
#include "replay/driver/bisect/Conclusion.h"
#include "replay/driver/bisect/Entries.h"
#include "replay/driver/bisect/Investigation.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <span>

namespace irscope {
namespace {

using namespace bisection;

/// Checks each entry of each compilation, and weighs their answers.
class Bisector {
public:
  explicit Bisector(Bench &bench) : bench_(bench), request_(bench.request()) {}

  Result<void> check(const Compilation &compilation) {
    const size_t start = answers_.size();
    const Result<std::vector<Entry>> first = firstEntries(bench_, compilation);
    if (!first)
      return refuse(compilation, {}, first.error());
    for (const Entry &entry : *first)
      TRY(check(compilation, entry, /*withUserValues=*/true));
    if (!request_.replay.compile.entry.empty())
      return {};
    TRY(checkWhoseValues(start));
    TRY(recheckMisfits(compilation, start));

    // Entries that come to be later may cover more stages, or narrow a range.
    int from = 0;
    bool anyRan = false;
    for (const Answer &answer : std::span(answers_).subspan(start)) {
      const std::optional<Culprit> &culprit = answer.bisection.culprit;
      if (culprit && culprit->suspects.size() <= 1)
        return {};
      anyRan |= answer.bisection.reference.has_value();
      from = std::max(from, culprit ? culprit->firstBad : answer.end);
    }
    const size_t middle = answers_.size();
    for (Entry &entry : TRY(laterEntries(bench_, compilation, from, *first))) {
      TRY(check(compilation, entry, /*withUserValues=*/!anyRan));
      // If it came to be during a passing fault, it takes the healing for the culprit.
      const EntryBisection &found = answers_.back().bisection;
      if (found.culprit && found.culprit->firstBad <= from &&
          TRY(anyIsWrongAt(compilation, std::span(answers_).subspan(start, middle - start),
                           *found.reference))) {
        answers_.pop_back();
        entry.firstStage = from;
        TRY(check(compilation, entry, /*withUserValues=*/false));
      }
    }
    // A wrapper that a lowering adds takes pointers, and is no entry of the user's.
    if (anyRan && std::ranges::all_of(std::span(answers_).subspan(middle), needsOptions))
      answers_.resize(middle);
    return {};
  }

  Result<Bisection> finish() {
    // The named entry need be in only one of the compilations.
    const auto lacksEntry = [](const Answer &each) {
      return needsOptions(each) && !each.entry.family;
    };
    if (!request_.replay.compile.entry.empty() && !std::ranges::all_of(answers_, lacksEntry))
      std::erase_if(answers_, lacksEntry);
    if (std::ranges::none_of(
            answers_, [](const Answer &each) { return each.bisection.reference.has_value(); }))
      TRY(explainWhyNothingRan());

    const auto decisive = std::ranges::min_element(
        answers_, {}, [&](const Answer &answer) { return rankOf(answer); });
    std::rotate(answers_.begin(), decisive, decisive + 1);
    Bisection bisection{.outcome = answers_.front().bisection.outcome};
    std::map<int, StageCheck> stages;
    for (Answer &answer : answers_) {
      for (const StageCheck &stage : answer.bisection.stages) {
        StageCheck &known = stages.try_emplace(stage.index, stage).first->second;
        if (!hasRun(known.status) && hasRun(stage.status))
          known = stage;
      }
      bisection.entries.push_back(std::move(answer.bisection));
    }
    for (auto &[index, stage] : stages)
      bisection.stages.push_back(std::move(stage));
    bench_.report(bisection);
    return bisection;
  }

private:
  struct Answer {
    EntryBisection bisection;
    Entry entry;
    /// The last stage that ran.
    int end = 0;
    /// What kept it from starting.
    std::optional<Error> refusal;
  };

  static bool needsOptions(const Answer &answer) {
    return answer.refusal && answer.refusal->kind == ErrorKind::BadInput;
  }

  Result<void> refuse(const Compilation &compilation, const Entry &entry, const Error &error) {
    if (error.kind == ErrorKind::Cancelled)
      return tl::unexpected(error);
    answers_.push_back({unchecked(compilation, entry.signature.entry, error), entry, 0, error});
    return {};
  }

  /// Values that were meant for one entry would lay the blame on another's first stage.
  Result<void> checkWhoseValues(size_t start) const {
    std::vector<std::string> fitting;
    bool anyStartsWrong = false;
    for (const Answer &answer : std::span(answers_).subspan(start)) {
      const EntryBisection &found = answer.bisection;
      if (!found.reference)
        continue;
      fitting.push_back(found.entry);
      anyStartsWrong |=
          std::ranges::find(found.stages, *found.reference, &StageCheck::index)->status ==
          StageStatus::Differs;
    }
    if (fitting.size() > 1 && anyStartsWrong)
      return fail(ErrorKind::BadInput, "--expect fits {} entries; choose one with --entry: {}",
                  fitting.size(), fmt::join(fitting, ", "));
    return {};
  }

  /// Where the user's values fit some entries, the others are run on made-up ones.
  Result<void> recheckMisfits(const Compilation &compilation, size_t start) {
    if ((request_.replay.arguments.empty() && request_.expected.empty()) ||
        std::ranges::all_of(std::span(answers_).subspan(start), needsOptions))
      return {};
    for (size_t position = start, end = answers_.size(); position < end; ++position) {
      if (!needsOptions(answers_[position]))
        continue;
      TRY(check(compilation, Entry(answers_[position].entry), /*withUserValues=*/false));
      if (Answer &again = answers_.back(); !again.refusal) {
        again.bisection.notes.push_back(
            fmt::format("It ran without --arg and --expect, which do not fit it: {}.",
                        answers_[position].refusal->message));
        answers_[position] = std::move(again);
      }
      answers_.pop_back();
    }
    return {};
  }

  Result<void> check(const Compilation &compilation, const Entry &entry, bool withUserValues) {
    const Result<Evidence> evidence = investigate(bench_, compilation, entry, withUserValues);
    if (!evidence && evidence.error().kind == ErrorKind::Environment)
      return tl::unexpected(evidence.error());
    if (!evidence)
      return refuse(compilation, entry, evidence.error());
    EntryBisection bisection =
        TRY(conclude(bench_.trace(), request_, compilation, entry, *evidence));
    if (request_.onStage)
      for (const StageCheck &stage : bisection.stages)
        if (stage.status != StageStatus::Skipped)
          request_.onStage(bisection.entry, stage);
    answers_.push_back({std::move(bisection), entry,
                        evidence->reference ? evidence->indexAt(evidence->findings.end) : 0});
    return {};
  }

  /// Runs each answer's entry at the stage, against its reference.
  Result<bool> anyIsWrongAt(const Compilation &compilation, std::span<const Answer> answers,
                            int stage) {
    for (const Answer &answer : answers) {
      const std::optional<int> reference = answer.bisection.reference;
      if (!reference || stage <= *reference)
        continue;
      Compilation both = compilation;
      std::erase_if(both.stages, [&](const Stage *each) {
        return each->index != reference && each->index != stage;
      });
      if (reference != 0)
        both.input.reset();
      if (TRY(investigate(bench_, both, answer.entry, true)).findings.firstBad)
        return true;
    }
    return false;
  }

  /// Fails where that is for the user or the installation to mend.
  Result<void> explainWhyNothingRan() const {
    const auto hasStatus = [&](auto test) {
      return std::ranges::any_of(answers_, [&](const Answer &answer) {
        return std::ranges::any_of(answer.bisection.stages, test, &StageCheck::status);
      });
    };
    if (hasStatus(hasRun))
      return {};
    const auto wanting = std::ranges::max_element(answers_, {}, [](const Answer &answer) {
      return needsOptions(answer) ? 1 + (answer.entry.family != nullptr) : 0;
    });
    if (needsOptions(*wanting))
      return fail(ErrorKind::BadInput, "{}", describeWant(*wanting));
    for (const Answer &answer : answers_)
      if (answer.bisection.stages.front().status == StageStatus::Error)
        return fail(ErrorKind::Environment, "{}", answer.bisection.summary);
    return {};
  }

  std::string describeWant(const Answer &answer) const {
    const Entry &entry = answer.entry;
    std::string message = answer.refusal->message;
    if (!entry.family)
      return message;
    // A replay names the missing launch and the missing arguments at once.
    ReplayRequest replay = request_.replay;
    replay.compile = bench_.compileRequest(entry.seenAt.stage, entry.seenAt.side);
    replay.compile.entry = entry.signature.entry;
    if (const Result<Job> job = prepareJob(bench_.trace(), replay);
        !job && job.error().kind == ErrorKind::BadInput)
      message = job.error().message;
    if (entry.family->size() > 1)
      message += fmt::format(
          "; there are {} entries, and --entry {} picks this one", entry.family->size(),
          plainestNameOf(entry.signature.entry, {entry.family->begin(), entry.family->end()}));
    return message;
  }

  /// The least decides.
  std::array<int, 3> rankOf(const Answer &answer) const {
    if (const std::optional<Culprit> &culprit = answer.bisection.culprit)
      return {0, culprit->firstBad, -culprit->stages.first};
    const auto agrees = [](const Answer &each) {
      return each.bisection.outcome == BisectOutcome::Agree;
    };
    if (agrees(answer))
      return {2};
    // That some entries agree says nothing of another beside them.
    const bool spoils = std::ranges::any_of(answers_, [&](const Answer &other) {
      return agrees(other) && other.entry.family == answer.entry.family;
    });
    return {spoils ? 1 : 3, !answer.bisection.reference, answer.refusal.has_value()};
  }

  Bench &bench_;
  const BisectRequest &request_;
  std::vector<Answer> answers_;
};

} // namespace

std::string_view nameOf(StageStatus status) {
  constexpr std::array names{"skipped", "ok",      "differs",     "varies",
                             "fault",   "timeout", "unsupported", "error"};
  return names[static_cast<size_t>(status)];
}

std::string_view nameOf(BisectOutcome outcome) {
  constexpr std::array names{"culprit", "agree", "inconclusive"};
  return names[static_cast<size_t>(outcome)];
}

Result<Bisection> bisect(const Trace &trace, const BisectRequest &request) {
  const std::vector<Compilation> compilations =
      TRY(compilationsOf(trace, request.from, request.to));
  const std::unique_ptr<Bench> bench = TRY(Bench::open(trace, request));
  Bisector bisector(*bench);
  for (const Compilation &compilation : compilations)
    TRY(bisector.check(compilation));
  return bisector.finish();
}

Result<Diff> diffOfCulprit(const Trace &trace, const Culprit &culprit) {
  if (culprit.suspects.size() == 1)
    return diffStage(trace, culprit.stages.last, Extent::Unit, DiffMode::Structural);
  if (culprit.lastGood.value_or(0) == 0)
    return fail(ErrorKind::Unsupported, "no stage before the culprit is right");
  return diffStages(trace, *culprit.lastGood, trace, culprit.stages.last, DiffMode::Structural);
}

} // namespace irscope
