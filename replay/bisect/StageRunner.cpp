#include "replay/bisect/StageRunner.h"

#include "replay/bundle/ExportedGlobals.h"
#include "replay/driver/StageCompiler.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// About a second on the emulator.
constexpr uint64_t expensiveInstructions = 20'000'000;
/// While searching, a run that takes longer than both is taken for a hang.
constexpr double leastPatienceSeconds = 2;
constexpr double patienceFactor = 20;
constexpr int timedRuns = 5;

Result<RunResult> resultOf(const Error &error) {
  if (error.kind == ErrorKind::Cancelled)
    return tl::unexpected(error);
  return RunResult{.status = error.kind == ErrorKind::Fault         ? StageStatus::Fault
                             : error.kind == ErrorKind::Timeout     ? StageStatus::Timeout
                             : error.kind == ErrorKind::Environment ? StageStatus::Error
                                                                    : StageStatus::Unsupported,
                   .reason = error.message,
                   .needsOptions = error.kind == ErrorKind::BadInput};
}

/// What decides a run.
Bundle withoutCaveats(Bundle bundle) {
  bundle.caveats.clear();
  bundle.warnings.clear();
  bundle.loweringPasses.clear();
  return bundle;
}

ContentHash codeOf(const Bundle &bundle) {
  return ContentHash::of(encodeBundle(withoutCaveats(bundle)));
}

RunResult withCaveats(RunResult result, const Bundle &bundle) {
  result.caveats.insert(result.caveats.end(), bundle.caveats.begin(), bundle.caveats.end());
  result.warnings = bundle.warnings;
  result.loweringPasses = bundle.loweringPasses;
  return result;
}

/// Kernels print in any order, and so may a parallel loop once a pass has tiled it.
bool printsInOrder(std::string_view text, const Bundle &bundle) {
  const auto prints = [](const KernelModule &module) {
    return module.ptx.find("vprintf") != std::string::npos;
  };
  return std::ranges::none_of(bundle.modules, prints) && text.find(".parallel") == text.npos &&
         text.find(".forall") == text.npos;
}

StageCost costOf(const Outcome &outcome) {
  StageCost cost{.launchCount = outcome.launchCount};
  if (outcome.work) {
    cost.instructions = outcome.work->instructions;
    cost.globalAccesses = outcome.work->globalAccesses;
    cost.sharedAccesses = outcome.work->sharedAccesses;
  }
  for (const Launch &launch : outcome.launches) {
    if (outcome.device == "cuda")
      cost.milliseconds = cost.milliseconds.value_or(0) + launch.milliseconds;
    cost.dynamicSharedBytes = std::max(cost.dynamicSharedBytes, launch.dynamicSharedBytes);
  }
  return cost;
}

} // namespace

StageRunner::StageRunner(CachedExecutor &executor, Signature signature, Inputs inputs,
                         const std::vector<Output> &expected)
    : executor_(executor), signature_(std::move(signature)), inputs_(std::move(inputs)),
      expected_(expected) {}

Result<ReplayModule> StageRunner::moduleAt(const ProbePoint &point) const {
  if (executor_.request().replay.compile.stop.stop_requested())
    return fail(ErrorKind::Cancelled, "stopped");
  const Stage stage = TRY(executor_.trace().stage(point.stage));
  if (stage.failed && point.side == Side::After && stage.verdict != Verdict::NoOp)
    return fail(ErrorKind::Unsupported, "the pass failed, and left its work half done");
  return replayModule(executor_.trace(), point.stage, point.side, signature_.entry);
}

Result<Bundle> StageRunner::compile(const ProbePoint &point, ReplayModule module,
                                    bool mapsLoops) const {
  CompileRequest request = executor_.compileRequest(point.stage, point.side);
  request.edit = std::move(module);
  request.launch.mapsLoops = mapsLoops;
  Result<Bundle> bundle = StageCompiler(executor_.trace(), request).compile(signature_);
  if (bundle || bundle.error().kind != ErrorKind::BadInput || !launch_)
    return bundle;
  // A late stage may no longer state the launch that the reference did.
  request.launch.grid = request.launch.grid.value_or(launch_->grid);
  request.launch.block = request.launch.block.value_or(launch_->block);
  return StageCompiler(executor_.trace(), request).compile(signature_);
}

Result<Bundle> StageRunner::compile(const ProbePoint &point, bool mapsLoops) const {
  return compile(point, TRY(moduleAt(point)), mapsLoops);
}

Result<StageRunner::Run> StageRunner::run(const Bundle &bundle, std::vector<Array> values,
                                          int attempt, bool patiently) {
  const double fullSeconds = executor_.request().replay.compile.timeoutSeconds;
  const double seconds =
      patiently
          ? fullSeconds
          : std::min(fullSeconds, std::max(leastPatienceSeconds, patienceFactor * slowestSeconds_));
  auto [outcome, takenSeconds] = TRY(executor_.run(
      jobOf(withoutCaveats(bundle), std::move(values), inputs_.nullPointers), attempt, seconds));
  if (outcome.error) {
    Run failed{TRY(resultOf(*outcome.error))};
    failed.result.shortTimeout =
        failed.result.status == StageStatus::Timeout && seconds < fullSeconds;
    if (failed.result.shortTimeout)
      failed.result.reason = "it took far longer than the other stages, and was stopped";
    return failed;
  }
  slowestSeconds_ = std::max<double>(slowestSeconds_, takenSeconds);
  if (!oracle_ && outcome.launchCount == 1)
    launch_ = outcome.launches.front();
  const bool usesTf32 = std::ranges::any_of(bundle.modules, [](const KernelModule &module) {
    return module.ptx.find(".tf32") != std::string::npos;
  });
  RunArrays arrays = takeArrays(outcome, TRY(globalsOf(bundle)));
  return Run{{.status = StageStatus::Ok, .cost = costOf(outcome), .caveats = outcome.caveats},
             Observed{std::move(arrays.outputs), outcome.printed, usesTf32, printsInOrder_,
                      std::move(arrays.initialGlobals)}};
}

Result<RunResult> StageRunner::assess(const Bundle &bundle, const Run &done) {
  RunResult result = done.result;
  if (done.observed) {
    TRY(oracle_->oracle(*done.observed, result));
    TRY(measure(bundle, *result.cost));
  }
  return result;
}

Result<void> StageRunner::measure(const Bundle &bundle, StageCost &cost) {
  if (!executor_.request().byTime)
    return {};
  for (const KernelResources &kernel : TRY(executor_.resourcesOf(bundle))) {
    cost.registers = std::max(cost.registers.value_or(0), kernel.registers);
    cost.spillBytes = std::max(cost.spillBytes.value_or(0), kernel.spillBytes);
    cost.sharedBytes = std::max(cost.sharedBytes.value_or(0), kernel.sharedBytes);
  }
  for (int attempt = 1; cost.milliseconds && attempt < timedRuns; ++attempt)
    if (const auto again = TRY(run(bundle, inputs_.values, attempt, true)).result.cost)
      cost.milliseconds = std::min(cost.milliseconds, again->milliseconds);
  return {};
}

Result<RunResult> StageRunner::tryAsReference(const ProbePoint &point) {
  const Result<ReplayModule> module = moduleAt(point);
  if (!module)
    return resultOf(module.error());
  const Result<Bundle> bundle = compile(point, *module, mapsLoops_);
  if (!bundle)
    return resultOf(bundle.error());
  printsInOrder_ = printsInOrder(module->text, *bundle);
  return withCaveats(TRY(byCode_.get(codeOf(*bundle), [&] { return runAsReference(*bundle); })),
                     *bundle);
}

Result<RunResult> StageRunner::runAsReference(const Bundle &bundle) {
  const Run first = TRY(run(bundle, inputs_.values, 0, true));
  if (!first.observed)
    return first.result;
  expensive_ = first.result.cost->instructions > expensiveInstructions;
  const auto rerun = [this, bundle](std::vector<Array> values) {
    return run(bundle, std::move(values), 0, false).map([](Run done) {
      return std::move(done.observed);
    });
  };
  oracle_ = std::make_unique<OutputOracle>(
      *first.observed, inputs_.values, executor_.request().tolerance, rerun, repeatCount(false));
  if (!expected_.empty())
    TRY(oracle_->expect(expected_));
  return assess(bundle, first);
}

Result<RunResult> StageRunner::tryPoint(const ProbePoint &point) {
  Result<ReplayModule> module = moduleAt(point);
  if (!module)
    return resultOf(module.error());
  return byText_.get(ContentHash::of(module->text), [&]() -> Result<RunResult> {
    const Result<Bundle> bundle = compile(point, std::move(*module), mapsLoops_);
    if (!bundle)
      return resultOf(bundle.error());
    const auto runOnce = [&]() -> Result<RunResult> {
      return assess(*bundle, TRY(run(*bundle, inputs_.values, 0, false)));
    };
    return withCaveats(TRY(byCode_.get(codeOf(*bundle), runOnce)), *bundle);
  });
}

Result<RunResult> StageRunner::confirm(const ProbePoint &point, const RunResult &known,
                                       bool thoroughly) {
  if (known.status == StageStatus::Timeout && !known.shortTimeout)
    return known;
  const Result<Bundle> bundle = compile(point, mapsLoops_);
  if (!bundle)
    return resultOf(bundle.error());
  Run first = TRY(run(*bundle, inputs_.values, 0, true));
  RunResult result = known;
  if (known.shortTimeout) {
    result = withCaveats(TRY(assess(*bundle, first)), *bundle);
    if (result.status == StageStatus::Timeout)
      return result;
    byText_.clear();
    byCode_.clear();
  }

  const auto varying = [&](const std::string &how, Comparison differences) {
    result.status = StageStatus::Varies;
    result.nearTolerance = false;
    result.reason = how;
    result.differences = std::move(differences);
    return result;
  };
  for (int attempt = 1; attempt <= repeatCount(thoroughly); ++attempt) {
    const Run again = TRY(run(*bundle, inputs_.values, attempt, true));
    if (!first.result.ran() || !again.result.ran())
      continue;
    if (again.result.status != first.result.status)
      return varying("only some runs fail: " + (first.observed ? again : first).result.reason, {});
    if (!first.observed)
      continue;
    const Comparison between = TRY(oracle_->compare(*first.observed, *again.observed));
    if (between.agreement == Agreement::Different)
      return varying("from one run to the next, " + between.reason, between);
  }
  // Without a cache, the first run here is not the one that gave the known result.
  if (first.observed)
    TRY(oracle_->oracle(*first.observed, first.result));
  if (first.result.ran() && first.result.status != result.status)
    return varying("only in some runs, " + (result.reason.empty() ? first.result : result).reason,
                   {});
  return result;
}

Result<std::optional<RunResult>> StageRunner::tryUnmapped(const ProbePoint &point,
                                                          bool evenIfExpensive) {
  if (!mapsLoops_)
    return std::nullopt;
  const Result<Bundle> mapped = compile(point, true);
  const Result<Bundle> unmapped = mapped ? compile(point, false) : mapped;
  if (!unmapped)
    return TRY(resultOf(unmapped.error()));
  if (codeOf(*mapped) == codeOf(*unmapped))
    return std::nullopt;
  if (expensive_ && !evenIfExpensive)
    return RunResult{.reason = "it is too large to run on the host's one thread"};
  Run done = TRY(run(*unmapped, inputs_.values, 0, false));
  if (oracle_ && done.observed)
    TRY(oracle_->oracle(*done.observed, done.result));
  return done.result;
}

void StageRunner::stopMapping() {
  mapsLoops_ = false;
  oracle_.reset();
  byText_.clear();
  byCode_.clear();
}

int StageRunner::repeatCount(bool thoroughly) const {
  return (expensive_ ? 1 : 3) * (thoroughly ? 4 : 1);
}

} // namespace irscope::bisection
