#include "replay/bisect/DispatchChecks.h"

#include "core/support/Parallel.h"
#include "replay/bisect/EntryBisector.h"
#include "replay/bisect/KeptInputs.h"
#include "replay/bisect/Obstacles.h"
#include "replay/bisect/Wording.h"
#include "replay/driver/FirstThatWorks.h"

namespace irscope::bisection {
namespace {

/// About ten seconds of one core. A bisection of the whole program takes some twenty runs.
constexpr uint64_t mostProgramSteps = 300'000'000;

/// Code that is tuned for a GPU may take the emulator many times as long. A program with more steps
/// than the first is not run to confirm the fault of a dispatch, and one with more than the second
/// not at all once its dispatches are lowered.
constexpr double mostConfirmingSteps = 50e6;
constexpr double mostLoweredSteps = 1e9;

/// By how much the dispatches' work grows from their first stage to their last.
double growthOf(const std::vector<DispatchCheck> &checks) {
  double first = 1;
  double last = 1;
  for (const DispatchCheck &check : checks) {
    if (!check.probes || !check.probes->reference)
      continue;
    const auto stepsAt = [&](size_t position) {
      return static_cast<double>(
          check.probes->results[position]->cost.value_or(StageCost()).instructions.value_or(0));
    };
    first += stepsAt(*check.probes->reference);
    last += std::max(stepsAt(*check.probes->reference), stepsAt(check.probes->searched.end));
  }
  return last / first;
}

/// Whether the user has asked for the program itself, however long it takes.
bool wantsProgram(const BisectRequest &request) {
  return request.all || !request.replay.arguments.empty() || !request.expected.empty();
}

Result<std::map<int, ProbePoint::Priority>> findUnreadable(EntryCode &code,
                                                           std::vector<ProbePoint> points) {
  std::erase_if(points, [](const ProbePoint &point) { return !point.distinct; });
  const size_t first = TRY(findFirstThatWorks(points.size(), [&](size_t position) -> Result<bool> {
    const Result<Code> compiled = code.compile(points[position], Instrumentation::None, true);
    if (!compiled && compiled.error().kind == ErrorKind::Cancelled)
      return tl::unexpected(compiled.error());
    return compiled || compiled.error().kind != ErrorKind::Unsupported;
  }));
  // The row's two ends say why it is in the way.
  std::map<int, ProbePoint::Priority> priorities;
  for (size_t position = 1; position + 1 < first; ++position)
    priorities[points[position].index()] = ProbePoint::Priority::Never;
  return priorities;
}

bool isCancelled(const Error &error) {
  return error.kind == ErrorKind::Cancelled;
}

/// Where the dispatch goes wrong; none where it does not.
std::optional<int> faultyStageOf(const DispatchCheck &check) {
  if (!check.probes || !check.probes->searched.firstBad || !check.probes->permitted.empty() ||
      findObstacle(check.dispatch->span, check.dispatch->entry, *check.probes, /*byTime=*/false))
    return std::nullopt;
  return check.probes->indexAt(*check.probes->searched.firstBad);
}

class DispatchChecker {
public:
  DispatchChecker(CachedExecutor &executor, const DispatchEntries &dispatches, double searchSeconds)
      : executor_(executor), request_(executor.request()), dispatches_(dispatches),
        policy_{.searchSeconds = searchSeconds, .startsAtEnds = dispatches.all.size() > 1} {}

  Result<Caller> run(const StageSpan &compilation, const Entry &program) {
    Caller caller{std::make_unique<EntryCode>(executor_, program.signature),
                  fail(ErrorKind::Unsupported, "{}", program.signature.refusal)};
    if (!program.signature.refusal.empty())
      return caller;
    Entry readable = program;
    if (!request_.all)
      readable.priorities = caller.unreadable =
          TRY(findUnreadable(*caller.code, pointsOf(compilation, program)));
    caller.start = findStartingInput(*caller.code, compilation, readable,
                                     /*withUserValues=*/compilation.nestedStart == 0);
    if (!caller.start)
      return isCancelled(caller.start.error()) ? tl::unexpected(caller.start.error())
                                               : Result<Caller>(std::move(caller));

    const auto &[space, first] = *caller.start;
    const bool isWanted = wantsProgram(request_);
    Result<KeptInputs> kept =
        KeptInputs::of(executor_, program.signature, dispatches_.stage, space.make(first.input),
                       isWanted ? 0 : mostProgramSteps);
    if (kept) {
      ReplayInput input = space.describe(first.input);
      input.entry = program.signature.entry;
      caller.steps = kept->steps();
      runs_.push_back({std::move(*kept), std::move(input)});
    } else if (isCancelled(kept.error())) {
      return tl::unexpected(kept.error());
    } else {
      caller.isTooLarge = !isWanted && kept.error().kind == ErrorKind::Timeout;
      whyMadeUp_ = fmt::format("{} does not run to its end at stage {}: {}",
                               spell(program.signature.entry), dispatches_.stage,
                               caller.isTooLarge ? "it is too large" : kept.error().message);
    }
    return caller;
  }

  Result<std::vector<DispatchCheck>> checkAll() const {
    const std::vector<DispatchEntry> &all = dispatches_.all;
    std::vector<DispatchCheck> checks(all.size());
    Forecast::Plan plan(executor_.forecast());
    std::mutex mutex;
    size_t next = 0;
    int earliestFault = INT_MAX;
    const auto comesTooLate = [&](const DispatchEntry &dispatch) {
      return !request_.all && !dispatch.ownStages.empty() &&
             dispatch.ownStages.front() > earliestFault;
    };
    // In order, so that an early fault spares the later dispatches.
    const auto checkNext = [&](size_t /*any*/) -> Result<void> {
      std::unique_lock lock(mutex);
      const size_t number = next++;
      plan.setEntries(all.size() - next);
      if (comesTooLate(all[number]))
        return {};
      lock.unlock();
      checks[number] = TRY(check(all[number]));
      lock.lock();
      earliestFault = std::min(earliestFault, faultyStageOf(checks[number]).value_or(INT_MAX));
      return {};
    };
    TRY(inParallel(all.size(), checkNext, static_cast<int>(executor_.width())));
    std::erase_if(checks, [&](const DispatchCheck &each) {
      return each.dispatch == nullptr || comesTooLate(*each.dispatch);
    });
    return checks;
  }

private:
  struct Run {
    KeptInputs kept;
    ReplayInput input;
  };

  Result<ProbeLog> bisectOnCall(const DispatchEntry &dispatch, const Run &run) const {
    CallInputs call = TRY(run.kept.inputsOf(dispatch.entry.signature.entry));
    EntryCode code(executor_, std::move(call.signature));
    ProbeLog probes =
        TRY(bisectOn(code, pointsOf(dispatch.span, dispatch.entry), std::move(call.inputs), {},
                     {.startsAtEnds = policy_.startsAtEnds}));
    probes.input = run.input;
    probes.caveats.push_back(
        {CaveatKind::Note,
         fmt::format("It ran on the arguments of its first call in {}.", spell(run.input.entry))});
    return probes;
  }

  Result<DispatchCheck> check(const DispatchEntry &dispatch) const {
    for (const Run &run : runs_) {
      Result<ProbeLog> probes = bisectOnCall(dispatch, run);
      if (!probes && isCancelled(probes.error()))
        return tl::unexpected(probes.error());
      if (probes && !findObstacle(dispatch.span, dispatch.entry, *probes, /*byTime=*/false))
        return DispatchCheck{&dispatch, std::move(probes), true};
    }
    EntryCode code(executor_, dispatch.entry.signature);
    DispatchCheck madeUp{&dispatch, bisectEntry(code, dispatch.span, dispatch.entry, policy_)};
    if (!madeUp.probes && isCancelled(madeUp.probes.error()))
      return tl::unexpected(madeUp.probes.error());
    if (madeUp.probes && !whyMadeUp_.empty())
      madeUp.probes->caveats.push_back(
          {CaveatKind::WeakInputs, fmt::format("Its inputs are made up, since {}.", whyMadeUp_)});
    return madeUp;
  }

  CachedExecutor &executor_;
  const BisectRequest &request_;
  const DispatchEntries &dispatches_;
  const InputPolicy policy_;
  std::vector<Run> runs_;
  std::string whyMadeUp_;
};

} // namespace

Result<DispatchChecks> checkDispatches(CachedExecutor &executor, const StageSpan &compilation,
                                       const std::vector<Entry> &programs,
                                       const DispatchEntries &dispatches, double searchSeconds) {
  DispatchChecker checker(executor, dispatches, searchSeconds);
  DispatchChecks done;
  for (const Entry &program : programs)
    done.callers.push_back(TRY(checker.run(compilation, program)));
  done.checks = TRY(checker.checkAll());
  const bool hasFault = std::ranges::any_of(
      done.checks, [](const DispatchCheck &check) { return faultyStageOf(check).has_value(); });
  for (Caller &caller : done.callers) {
    const double steps = static_cast<double>(caller.steps) * growthOf(done.checks);
    done.areSlow |= steps > mostConfirmingSteps;
    const bool isWanted = wantsProgram(executor.request());
    caller.isTooLarge |= hasFault && steps > mostConfirmingSteps && !isWanted;
    if (hasFault ? steps > mostConfirmingSteps && !executor.request().all
                 : steps > mostLoweredSteps && !isWanted)
      caller.lastStage = dispatches.stage;
  }
  return done;
}

std::map<int, ProbePoint::Priority> prioritiesAfter(const std::vector<DispatchCheck> &checks) {
  using enum ProbePoint::Priority;
  std::map<int, ProbePoint::Priority> priorities;
  for (const DispatchCheck &check : checks) {
    if (!check.probes || !check.probes->reference)
      continue;
    for (const int stage : check.dispatch->ownStages)
      priorities.try_emplace(stage, Last);
    const std::optional<int> fault = faultyStageOf(check);
    if (const std::optional<size_t> lastGood = check.probes->searched.lastGood; fault && lastGood) {
      size_t start = *lastGood;
      while (!check.probes->points[start].distinct)
        --start;
      priorities[check.probes->indexAt(start)] = priorities[*fault] = First;
      if (const std::optional<size_t> translation = check.probes->rightTranslation)
        priorities[check.probes->indexAt(*translation)] = Usual;
    }
  }
  return priorities;
}

} // namespace irscope::bisection
