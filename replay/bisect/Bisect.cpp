#include "replay/bisect/Bisect.h"

#include "core/query/diff/StageDiff.h"
#include "core/support/Plural.h"
#include "core/trace/ShippedStage.h"
#include "replay/bisect/Combination.h"
#include "replay/bisect/DispatchChecks.h"
#include "replay/bisect/Entries.h"
#include "replay/bisect/EntryBlame.h"
#include "replay/bisect/Obstacles.h"
#include "replay/bisect/Tally.h"
#include "replay/bisect/Witness.h"
#include "replay/bisect/Wording.h"
#include "replay/bisect/inputs/InputChoice.h"
#include "replay/driver/EntryNames.h"
#include "replay/driver/LaunchChoice.h"
#include "replay/driver/constants/Weights.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <ranges>
#include <span>

namespace irscope {
namespace {

using namespace bisection;

/// Where the compiler crashed, the last stages may be unreadable for that very reason.
void pointToExplain(const Trace &trace, Bisection &bisection) {
  bisection.caveats.push_back(
      {CaveatKind::Note, "The compiler crashed; `irscope explain` says where."});
  if (bisection.stages.back().index != trace.stages().back().index)
    return;
  for (StageCheck &stage : bisection.stages | std::views::reverse) {
    if (stage.status != StageStatus::Unsupported)
      break;
    if (stage.clearance == Clearance::Unchecked)
      stage.doubt.remedy = "the compiler crashed, so start with `irscope explain`";
  }
}

/// Checks each entry of each compilation, and weighs their answers.
class Bisector {
public:
  Bisector(CachedExecutor &executor, size_t launchedCount)
      : executor_(executor), request_(executor.request()),
        edits_(executor.trace(), executor.weights().history()), launchedCount_(launchedCount) {}

  bool hasBlamed() const {
    return std::ranges::any_of(answers_, [](const EntryAnswer &answer) {
      return answer.bisection.culprit && answer.bisection.culprit->permitted.empty();
    });
  }

  Result<void> checkWithNested(const StageSpan &compilation) {
    const std::string &name = request_.replay.compile.entry;
    std::vector<const StageSpan *> naming;
    for (const StageSpan &nested : compilation.nested) {
      const int first = TRY(firstStageDefining(
          executor_.trace(), name.substr(name.starts_with('@') ? 1 : 0), nested.nestedStart));
      if (!name.empty() && first != 0 && first <= nested.stages.back()->index)
        naming.push_back(&nested);
    }
    for (const StageSpan *nested : naming)
      TRY(check(*nested));
    if (!naming.empty())
      return {};

    const size_t start = answers_.size();
    TRY(check(compilation));
    const size_t end = answers_.size();
    for (const StageSpan &nested : compilation.nested)
      if (name.empty() && !request_.byTime &&
          (request_.all || isInDoubt(nested, std::span(answers_).subspan(start, end - start))))
        TRY(check(nested));
    for (EntryAnswer &answer : std::span(answers_).subspan(end))
      answer.isNested = true;
    return {};
  }

  Result<Bisection> finish() {
    // The named entry need be in only one of the compilations.
    const auto lacksEntry = [](const EntryAnswer &each) {
      return needsOptions(each) && !each.entry.family;
    };
    if (!request_.replay.compile.entry.empty() && !std::ranges::all_of(answers_, lacksEntry))
      std::erase_if(answers_, lacksEntry);
    if (std::ranges::none_of(
            answers_, [](const EntryAnswer &each) { return each.bisection.reference.has_value(); }))
      TRY(explainWhyNothingRan());
    Bisection bisection = combine(executor_.trace(), std::move(answers_), request_.byTime);
    TRY(nameOperation(executor_, bisection));
    executor_.report(bisection);
    return bisection;
  }

private:
  /// The outer program's results check a nested compile on the very data that it was made for.
  static bool isInDoubt(const StageSpan &nested, std::span<const EntryAnswer> outer) {
    const auto isOpen = [&](const StageCheck &stage) {
      return stage.index >= nested.nestedStart && stage.index <= nested.stages.back()->index &&
             stage.clearance > Clearance::Cleared;
    };
    bool anyIsOpen = false;
    for (const EntryAnswer &answer : outer) {
      const std::optional<Culprit> &culprit = answer.bisection.culprit;
      if (culprit && culprit->firstBad < nested.nestedStart && culprit->permitted.empty())
        return false;
      anyIsOpen |= std::ranges::any_of(answer.bisection.stages, isOpen);
    }
    return anyIsOpen;
  }

  /// The user's values are for the outer program, unless a nested entry is named.
  bool takesUserValues(const StageSpan &compilation) const {
    return compilation.nestedStart == 0 || !request_.replay.compile.entry.empty();
  }

  Result<void> check(const StageSpan &compilation) {
    const size_t start = answers_.size();
    Result<std::vector<Entry>> first = firstEntries(executor_, compilation);
    if (!first)
      return refuse(compilation, {}, first.error());
    const DispatchEntries dispatches = TRY(takeDispatches(compilation, *first));
    DispatchChecks done;
    if (!dispatches.all.empty())
      done = TRY(checkDispatches(executor_, compilation, *first, dispatches,
                                 searchSecondsFor(dispatches.all.front().entry)));
    Forecast::Plan plan(executor_.forecast());
    for (size_t number = 0, left = first->size(); Entry &entry : *first) {
      plan.setEntries(--left);
      entry.priorities = prioritiesAfter(done.checks);
      if (!done.callers.empty())
        entry.priorities.merge(done.callers[number].unreadable);
      // The runs before the dispatches are lowered are the quick ones.
      if (done.areSlow)
        entry.priorities[dispatches.stage] = ProbePoint::Priority::First;
      TRY(done.callers.empty()
              ? check(compilation, entry, takesUserValues(compilation))
              : checkCaller(compilation, entry, std::move(done.callers[number++])));
    }
    if (!request_.replay.compile.entry.empty())
      return {};
    TRY(checkWhoseValues(start));
    TRY(recheckMisfits(compilation, start));
    if (!done.checks.empty() && TRY(adopt(compilation, start, done)))
      return {};
    return checkLaterEntries(compilation, start, *first);
  }

  /// Those of a program. Where the log starts with dispatches alone, they stay among `first`.
  Result<DispatchEntries> takeDispatches(const StageSpan &compilation, std::vector<Entry> &first) {
    if (!request_.replay.compile.entry.empty() || request_.byTime || !compilation.launches.empty())
      return {};
    DispatchEntries dispatches = TRY(findDispatchEntries(executor_, compilation));
    const auto isDispatch = [&](const Entry &entry) {
      return std::ranges::any_of(dispatches.all, [&](const DispatchEntry &dispatch) {
        return dispatch.entry.signature.entry == entry.signature.entry;
      });
    };
    if (std::ranges::all_of(first, isDispatch))
      return {};
    std::erase_if(first, isDispatch);
    return dispatches;
  }

  Result<void> checkCaller(const StageSpan &compilation, const Entry &entry, Caller caller) {
    if (!caller.start)
      return caller.start.error().kind == ErrorKind::Environment
                 ? tl::unexpected(caller.start.error())
                 : refuse(compilation, entry, caller.start.error());
    const Trace &trace = executor_.trace();
    if (caller.isTooLarge) {
      answers_.push_back({tooLarge(trace, compilation, entry), entry});
      return {};
    }
    const auto checkOn = [&](const StageSpan &span) {
      return check(*caller.code, span, entry,
                   {.withUserValues = takesUserValues(compilation),
                    .searchSeconds = searchSecondsFor(entry),
                    .start = &*caller.start});
    };
    const int last = caller.lastStage.value_or(0);
    if (last < compilation.stages.front()->index || last >= compilation.stages.back()->index)
      return checkOn(compilation);
    TRY(checkOn(compilation.upTo(last)));
    EntryBisection &found = answers_.back().bisection;
    const std::vector<StageCheck> rest = tooLarge(trace, compilation.from(last), entry).stages;
    found.stages.insert(found.stages.end(), rest.begin() + 1, rest.end());
    if (found.outcome == BisectOutcome::Agree || found.outcome == BisectOutcome::Partial) {
      found.outcome = outcomeOf(found.stages);
      found.summary = summaryOf(trace, found.stages, spell(found.entry), /*byTime=*/false);
    }
    return {};
  }

  /// Adds the answers of the dispatches to those of their programs, which are from `start` on.
  /// Gives false, and adds none, where a dispatch may have taken a healing for a fault.
  Result<bool> adopt(const StageSpan &compilation, size_t start, const DispatchChecks &done) {
    const size_t middle = answers_.size();
    const auto programs = [&] { return std::span(answers_).subspan(start, middle - start); };
    for (const auto &[dispatch, probes, ranOnKeptInputs] : done.checks) {
      EntryCode code(executor_, dispatch->entry.signature);
      TRY(conclude(code, dispatch->span, dispatch->entry, {}, probes));
      const EntryBisection &found = answers_.back().bisection;
      if (!found.culprit || std::ranges::any_of(programs(), [&](const EntryAnswer &program) {
            const std::optional<Culprit> &culprit = program.bisection.culprit;
            return culprit && culprit->firstBad == found.culprit->firstBad;
          }))
        continue;
      const int firstBad = found.culprit->firstBad;
      const auto wasSeenRight = [&](const EntryAnswer &program) {
        const std::vector<StageCheck> &stages = program.bisection.stages;
        const auto at = std::ranges::find(stages, *found.reference, &StageCheck::index);
        return at != stages.end() && at->status == StageStatus::Ok;
      };
      if (!std::ranges::all_of(programs(), wasSeenRight) &&
          TRY(anyIsWrongAt(compilation, programs(), *found.reference))) {
        answers_.resize(middle);
        return false;
      }
      if (!ranOnKeptInputs || done.areSlow)
        continue;
      // No program shows the fault, and a replay of the dispatch can be given only made-up inputs.
      TRY(check(dispatch->span.upTo(firstBad), dispatch->entry, /*withUserValues=*/false));
      if (const std::optional<Culprit> &again = answers_.back().bisection.culprit;
          again && again->firstBad == firstBad)
        answers_.end()[-2] = std::move(answers_.back());
      answers_.pop_back();
    }
    return true;
  }

  Result<void> checkLaterEntries(const StageSpan &compilation, size_t start,
                                 const std::vector<Entry> &first) {
    // Entries that come to be later may cover more stages, or narrow a range.
    int from = 0;
    bool anyRan = false;
    for (const EntryAnswer &answer : std::span(answers_).subspan(start)) {
      const std::optional<Culprit> &culprit = answer.bisection.culprit;
      if (culprit && culprit->suspects.size() <= 1 && culprit->permitted.empty())
        return {};
      anyRan |= answer.bisection.reference.has_value();
      from = std::max(from, culprit ? culprit->firstBad : answer.end);
    }
    const size_t middle = answers_.size();
    for (Entry &entry : TRY(laterEntries(executor_, compilation, from, first))) {
      TRY(check(compilation, entry, /*withUserValues=*/!anyRan && takesUserValues(compilation)));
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

  static bool needsOptions(const EntryAnswer &answer) {
    return answer.refusal && answer.refusal->kind == ErrorKind::BadInput;
  }

  Result<void> refuse(const StageSpan &compilation, const Entry &entry, const Error &error) {
    if (error.kind == ErrorKind::Cancelled)
      return tl::unexpected(error);
    answers_.push_back({notStarted(executor_.trace(), compilation, entry, error), entry, 0, error});
    return {};
  }

  /// Values that were meant for one entry would lay the blame on another's first stage.
  Result<void> checkWhoseValues(size_t start) const {
    std::vector<std::string> fitting;
    bool anyStartsWrong = false;
    for (const EntryAnswer &answer : std::span(answers_).subspan(start)) {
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
  Result<void> recheckMisfits(const StageSpan &compilation, size_t start) {
    if ((request_.replay.arguments.empty() && request_.expected.empty()) ||
        std::ranges::all_of(std::span(answers_).subspan(start), needsOptions))
      return {};
    for (size_t position = start, end = answers_.size(); position < end; ++position) {
      if (!needsOptions(answers_[position]))
        continue;
      TRY(check(compilation, Entry(answers_[position].entry), /*withUserValues=*/false));
      if (EntryAnswer &again = answers_.back(); !again.refusal) {
        again.bisection.caveats.push_back(
            {CaveatKind::WeakInputs,
             fmt::format("It ran without --arg and --expect, which do not fit it: {}.",
                         answers_[position].refusal->message)});
        answers_[position] = std::move(again);
      }
      answers_.pop_back();
    }
    return {};
  }

  Result<void> check(const StageSpan &compilation, const Entry &entry, bool withUserValues) {
    if (!entry.signature.refusal.empty())
      return refuse(compilation, entry, {ErrorKind::Unsupported, entry.signature.refusal});
    EntryCode code(executor_, entry.signature);
    return check(code, compilation, entry,
                 {withUserValues, searchSecondsFor(entry), /*startsAtEnds=*/launchedCount_ > 1});
  }

  Result<void> check(EntryCode &code, const StageSpan &compilation, const Entry &entry,
                     const InputPolicy &policy) {
    return conclude(code, compilation, entry, policy,
                    bisectEntry(code, compilation, entry, policy));
  }

  /// Adds the answer that the probes give, and goes on where they call for a new reference.
  Result<void> conclude(EntryCode &code, const StageSpan &compilation, const Entry &entry,
                        InputPolicy policy, const Result<ProbeLog> &probes) {
    if (!probes && probes.error().kind == ErrorKind::Environment)
      return tl::unexpected(probes.error());
    if (!probes)
      return refuse(compilation, entry, probes.error());
    auto [bisection, restartAt] =
        TRY(assignBlame(executor_.trace(), request_, compilation, entry, *probes, edits_));
    while (restartAt) {
      const StageSpan rest = compilation.from(*restartAt);
      policy.searchSeconds /= 2;
      const Result<ProbeLog> later = bisectEntry(code, rest, entry, policy);
      // With no input that suits the rest, its passes stay unchecked.
      if (!later && later.error().kind == ErrorKind::BadInput)
        break;
      EntryBlame next =
          TRY(assignBlame(executor_.trace(), request_, rest, entry, TRY(later), edits_));
      continueWith(executor_.trace(), bisection, std::move(next.answer));
      restartAt = next.restartAt;
    }
    for (const StageCheck &stage : bisection.stages)
      if (stage.status != StageStatus::Skipped)
        executor_.tell(bisection.entry, stage);
    answers_.push_back({std::move(bisection), entry,
                        probes->reference ? probes->indexAt(probes->searched.end) : 0});
    return {};
  }

  /// An even share, but enough for a few inputs however many entries there are.
  double searchSecondsFor(const Entry &entry) const {
    constexpr size_t mostShares = 32;
    return request_.searchSeconds /
           static_cast<double>(std::clamp<size_t>(
               std::max(entry.family ? entry.family->size() : 1, launchedCount_), 1, mostShares));
  }

  /// Runs each answer's entry at the stage, against its reference.
  Result<bool> anyIsWrongAt(const StageSpan &compilation, std::span<const EntryAnswer> answers,
                            int stage) {
    for (const EntryAnswer &answer : answers) {
      const std::optional<int> reference = answer.bisection.reference;
      if (!reference || stage <= *reference)
        continue;
      StageSpan both = compilation;
      std::erase_if(both.stages, [&](const Stage *each) {
        return each->index != reference && each->index != stage;
      });
      if (reference != 0)
        both.input.reset();
      EntryCode code(executor_, answer.entry.signature);
      if (TRY(bisectEntry(code, both, answer.entry,
                          {.withUserValues = takesUserValues(compilation)}))
              .searched.firstBad)
        return true;
    }
    return false;
  }

  /// Fails where that is for the user or the installation to mend.
  Result<void> explainWhyNothingRan() const {
    const auto hasStatus = [&](auto test) {
      return std::ranges::any_of(answers_, [&](const EntryAnswer &answer) {
        return std::ranges::any_of(answer.bisection.stages, test, &StageCheck::status);
      });
    };
    if (hasStatus(hasRun))
      return {};
    // The program's own entry has more to say than a function that it calls.
    const auto isWanting = [&](const EntryAnswer &answer) {
      return needsOptions(answer) && (!answer.entry.isCallee || !request_.replay.arguments.empty());
    };
    const auto wanting = std::ranges::max_element(answers_, {}, [&](const EntryAnswer &answer) {
      return isWanting(answer) ? 1 + (answer.entry.family != nullptr) : 0;
    });
    if (isWanting(*wanting))
      return fail(ErrorKind::BadInput, "{}", describeWant(*wanting));
    for (const EntryAnswer &answer : answers_)
      if (answer.bisection.stages.front().status == StageStatus::Error)
        return fail(ErrorKind::Environment, "{}", answer.bisection.summary);
    return {};
  }

  std::string describeWant(const EntryAnswer &answer) const {
    const Entry &entry = answer.entry;
    std::string message = answer.refusal->message;
    if (!entry.family)
      return message;
    if (entry.family->size() > 1)
      message += fmt::format(
          "; there are {} entries, and --entry {} picks this one", entry.family->size(),
          plainestNameOf(entry.signature.entry, {entry.family->begin(), entry.family->end()}));
    return message;
  }

  CachedExecutor &executor_;
  const BisectRequest &request_;
  PassEdits edits_;
  /// How many of the compilations have launches.
  const size_t launchedCount_;
  std::vector<EntryAnswer> answers_;
};

/// Those with launches come first, since real inputs say most.
Result<std::vector<StageSpan>> compilationsToCheck(const Trace &trace,
                                                   const BisectRequest &request) {
  std::vector<StageSpan> compilations = TRY(compilationsOf(trace, request.from, request.to));
  for (StageSpan &compilation : compilations)
    compilation.launches = launchesOf(trace, compilation.number);
  std::ranges::sort(compilations, {}, [](const StageSpan &each) {
    return std::pair(each.launches.empty(), each.number);
  });
  if (!request.replay.launch)
    return compilations;
  const RecordedLaunch *launch = TRY(launchNumbered(trace, *request.replay.launch));
  std::erase_if(compilations,
                [&](const StageSpan &each) { return each.number != launch->compilation; });
  if (compilations.empty())
    return fail(ErrorKind::BadInput, "--launch {}: its compilation, {}, has no stage{}",
                launch->number, launch->compilation,
                request.from || request.to ? " between --from and --to" : " in the trace");
  compilations.front().launches = {launch};
  return compilations;
}

Caveat noteOnUnvisited(std::span<const StageSpan> compilations) {
  constexpr size_t listedLimit = 8;
  std::vector<std::string> options;
  for (const StageSpan &each : compilations.first(std::min(compilations.size(), listedLimit)))
    options.push_back(each.launches.empty()
                          ? fmt::format("--from {} --to {}", each.stages.front()->index,
                                        each.stages.back()->index)
                          : fmt::format("--launch {}", each.launches.front()->number));
  return {CaveatKind::Note,
          fmt::format("irscope stopped at the first culprit, and did not check {}. Use --all to "
                      "check them all, or choose one: {}{}.",
                      countOf(compilations.size(), "further compilation"), fmt::join(options, ", "),
                      compilations.size() > listedLimit ? " and so on" : "")};
}

} // namespace

std::string_view nameOf(StageStatus status) {
  constexpr std::array names{"skipped", "ok",      "differs",     "varies",
                             "fault",   "timeout", "unsupported", "error"};
  return names[static_cast<size_t>(status)];
}

std::string_view nameOf(BisectOutcome outcome) {
  constexpr std::array names{"culprit", "agree", "partial", "inconclusive"};
  return names[static_cast<size_t>(outcome)];
}

std::string_view nameOf(Clearance clearance) {
  constexpr std::array names{"needless", "cleared", "unchecked", "blamed"};
  return names[static_cast<size_t>(clearance)];
}

std::string describe(const Doubt &doubt) {
  return fmt::format("{}; {}", doubt.reason, doubt.remedy);
}

std::vector<std::string> optionsOf(const ReplayInput &input) {
  std::vector<std::string> words;
  if (!input.entry.empty())
    words = {"--entry", input.entry};
  if (input.recordedLaunch != 0)
    words.insert(words.end(), {"--launch", std::to_string(input.recordedLaunch)});
  for (const ReplayInput::Argument &argument : input.arguments)
    words.insert(words.end(), {"--arg", fmt::format("{}={}", argument.number, argument.value)});
  if (input.seed != 0)
    words.insert(words.end(), {"--seed", std::to_string(input.seed)});
  if (input.launch.grid)
    words.insert(words.end(), {"--grid", formatDim3(*input.launch.grid)});
  if (input.launch.block)
    words.insert(words.end(), {"--block", formatDim3(*input.launch.block)});
  if (input.launch.sharedBytes)
    words.insert(words.end(), {"--shared-bytes", std::to_string(*input.launch.sharedBytes)});
  return words;
}

std::vector<PassRange> rangesOf(const std::vector<StageCheck> &stages, Clearance clearance) {
  std::vector<PassRange> ranges;
  bool isOpen = false;
  for (const StageCheck &stage : stages) {
    if (stage.clearance == Clearance::Needless)
      continue;
    const bool continues = std::exchange(isOpen, stage.clearance == clearance);
    if (!isOpen)
      continue;
    if (!continues || ranges.back().doubt != stage.doubt)
      ranges.push_back({{stage.index, stage.index}, 0, stage.doubt});
    ranges.back().stages.last = stage.index;
    ++ranges.back().passCount;
  }
  return ranges;
}

Result<Bisection> bisect(const Trace &trace, const BisectRequest &request) {
  const std::vector<StageSpan> compilations = TRY(compilationsToCheck(trace, request));
  const std::unique_ptr<CachedExecutor> executor = TRY(CachedExecutor::open(trace, request));
  const auto launchedCount = std::ranges::count_if(
      compilations, [](const StageSpan &each) { return !each.launches.empty(); });
  Bisector bisector(*executor, launchedCount);
  // A script compiles much the same kernel many times, and each stage costs a Python process.
  const bool stopsAtBlame = launchedCount > 0 && !request.all && !request.byTime;
  std::span left(compilations);
  for (Forecast::Plan plan(executor->forecast());
       !left.empty() && !(stopsAtBlame && bisector.hasBlamed()); left = left.subspan(1)) {
    plan.setEntries(left.size() - 1);
    TRY(bisector.checkWithNested(left.front()));
  }
  Bisection bisection = TRY(bisector.finish());
  if (!left.empty())
    bisection.caveats.push_back(noteOnUnvisited(left));
  if (std::ranges::count(TRY(trace.diagnostics()), "crash", &Diagnostic::severity) > 0)
    pointToExplain(trace, bisection);
  return bisection;
}

int diffStartOf(const Culprit &culprit) {
  const int lastGood = culprit.lastGood.value_or(0);
  return culprit.suspects.empty() ? lastGood : std::min(lastGood, culprit.stages.first - 1);
}

Result<Diff> diffOfCulprit(const Trace &trace, const Culprit &culprit) {
  if (isShipped(TRY(trace.stage(culprit.stages.last))))
    return fail(ErrorKind::Unsupported, "PTX has no line in common with the IR");
  if (culprit.suspects.size() == 1)
    return diffStage(trace, culprit.stages.last, Extent::Unit, DiffMode::Structural);
  if (diffStartOf(culprit) == 0)
    return fail(ErrorKind::Unsupported, "no stage before the culprit is right");
  return diffStages(trace, diffStartOf(culprit), trace, culprit.stages.last, DiffMode::Structural);
}

} // namespace irscope
