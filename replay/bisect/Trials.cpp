#include "replay/bisect/Trials.h"

#include "replay/bundle/ExportedGlobals.h"
#include "replay/driver/StageCompiler.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// About a second on the emulator.
constexpr uint64_t heavyInstructions = 20'000'000;
/// While searching, a run that takes longer than both is taken for a hang.
constexpr double leastPatienceSeconds = 2;
constexpr double patienceFactor = 20;
constexpr int timedRuns = 5;

Result<Trial> trialOf(const Error &error) {
  if (error.kind == ErrorKind::Cancelled)
    return tl::unexpected(error);
  return Trial{.status = error.kind == ErrorKind::Fault         ? StageStatus::Fault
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

Trial withCaveats(Trial trial, const Bundle &bundle) {
  trial.caveats.insert(trial.caveats.end(), bundle.caveats.begin(), bundle.caveats.end());
  trial.warnings = bundle.warnings;
  trial.loweringPasses = bundle.loweringPasses;
  return trial;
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

Trials::Trials(Bench &bench, Signature signature, Inputs inputs,
               const std::vector<Output> &expected)
    : bench_(bench), signature_(std::move(signature)), inputs_(std::move(inputs)),
      expected_(expected) {}

Result<ReplayModule> Trials::moduleAt(const Point &point) const {
  if (bench_.request().replay.compile.stop.stop_requested())
    return fail(ErrorKind::Cancelled, "stopped");
  const Stage stage = TRY(bench_.trace().stage(point.stage));
  if (stage.failed && point.side == Side::After && stage.verdict != Verdict::NoOp)
    return fail(ErrorKind::Unsupported, "the pass failed, and left its work half done");
  return replayModule(bench_.trace(), point.stage, point.side, signature_.entry);
}

Result<Bundle> Trials::compile(const Point &point, ReplayModule module, bool mapsLoops) const {
  CompileRequest request = bench_.compileRequest(point.stage, point.side);
  request.edit = std::move(module);
  request.launch.mapsLoops = mapsLoops;
  Result<Bundle> bundle = StageCompiler(bench_.trace(), request).compile(signature_);
  if (bundle || bundle.error().kind != ErrorKind::BadInput || !launch_)
    return bundle;
  // A late stage may no longer state the launch that the reference did.
  request.launch.grid = request.launch.grid.value_or(launch_->grid);
  request.launch.block = request.launch.block.value_or(launch_->block);
  return StageCompiler(bench_.trace(), request).compile(signature_);
}

Result<Bundle> Trials::compile(const Point &point, bool mapsLoops) const {
  return compile(point, TRY(moduleAt(point)), mapsLoops);
}

Result<Trials::Run> Trials::run(const Bundle &bundle, std::vector<Array> values, int attempt,
                                bool patiently) {
  const double fullSeconds = bench_.request().replay.compile.timeoutSeconds;
  const double seconds =
      patiently
          ? fullSeconds
          : std::min(fullSeconds, std::max(leastPatienceSeconds, patienceFactor * slowestSeconds_));
  auto [outcome, takenSeconds] = TRY(bench_.run(
      jobOf(withoutCaveats(bundle), std::move(values), inputs_.nullPointers), attempt, seconds));
  if (outcome.error) {
    Run failed{TRY(trialOf(*outcome.error))};
    failed.trial.hasty = failed.trial.status == StageStatus::Timeout && seconds < fullSeconds;
    if (failed.trial.hasty)
      failed.trial.reason = "it took far longer than the other stages, and was stopped";
    return failed;
  }
  slowestSeconds_ = std::max<double>(slowestSeconds_, takenSeconds);
  if (!judge_ && outcome.launchCount == 1)
    launch_ = outcome.launches.front();
  const bool usesTf32 = std::ranges::any_of(bundle.modules, [](const KernelModule &module) {
    return module.ptx.find(".tf32") != std::string::npos;
  });
  RunArrays arrays = takeArrays(outcome, TRY(globalsOf(bundle)));
  return Run{{.status = StageStatus::Ok, .cost = costOf(outcome), .caveats = outcome.caveats},
             Observed{std::move(arrays.outputs), outcome.printed, usesTf32, printsInOrder_,
                      std::move(arrays.initialGlobals)}};
}

Result<Trial> Trials::assess(const Bundle &bundle, const Run &done) {
  Trial trial = done.trial;
  if (done.observed) {
    TRY(judge_->judge(*done.observed, trial));
    TRY(measure(bundle, *trial.cost));
  }
  return trial;
}

Result<void> Trials::measure(const Bundle &bundle, StageCost &cost) {
  if (!bench_.request().byTime)
    return {};
  for (const KernelResources &kernel : TRY(bench_.resourcesOf(bundle))) {
    cost.registers = std::max(cost.registers.value_or(0), kernel.registers);
    cost.spillBytes = std::max(cost.spillBytes.value_or(0), kernel.spillBytes);
    cost.sharedBytes = std::max(cost.sharedBytes.value_or(0), kernel.sharedBytes);
  }
  for (int attempt = 1; cost.milliseconds && attempt < timedRuns; ++attempt)
    if (const auto again = TRY(run(bundle, inputs_.values, attempt, true)).trial.cost)
      cost.milliseconds = std::min(cost.milliseconds, again->milliseconds);
  return {};
}

Result<Trial> Trials::tryAsReference(const Point &point) {
  const Result<ReplayModule> module = moduleAt(point);
  if (!module)
    return trialOf(module.error());
  const Result<Bundle> bundle = compile(point, *module, mapsLoops_);
  if (!bundle)
    return trialOf(bundle.error());
  printsInOrder_ = printsInOrder(module->text, *bundle);
  return withCaveats(TRY(byCode_.get(codeOf(*bundle), [&] { return runAsReference(*bundle); })),
                     *bundle);
}

Result<Trial> Trials::runAsReference(const Bundle &bundle) {
  const Run first = TRY(run(bundle, inputs_.values, 0, true));
  if (!first.observed)
    return first.trial;
  heavy_ = first.trial.cost->instructions > heavyInstructions;
  const auto rerun = [this, bundle](std::vector<Array> values) {
    return run(bundle, std::move(values), 0, false).map([](Run done) {
      return std::move(done.observed);
    });
  };
  judge_ = std::make_unique<Judge>(*first.observed, inputs_.values, bench_.request().tolerance,
                                   rerun, repeatCount(false));
  if (!expected_.empty())
    TRY(judge_->expect(expected_));
  return assess(bundle, first);
}

Result<Trial> Trials::tryPoint(const Point &point) {
  Result<ReplayModule> module = moduleAt(point);
  if (!module)
    return trialOf(module.error());
  return byText_.get(ContentHash::of(module->text), [&]() -> Result<Trial> {
    const Result<Bundle> bundle = compile(point, std::move(*module), mapsLoops_);
    if (!bundle)
      return trialOf(bundle.error());
    const auto runOnce = [&]() -> Result<Trial> {
      return assess(*bundle, TRY(run(*bundle, inputs_.values, 0, false)));
    };
    return withCaveats(TRY(byCode_.get(codeOf(*bundle), runOnce)), *bundle);
  });
}

Result<Trial> Trials::confirm(const Point &point, const Trial &known, bool thoroughly) {
  if (known.status == StageStatus::Timeout && !known.hasty)
    return known;
  const Result<Bundle> bundle = compile(point, mapsLoops_);
  if (!bundle)
    return trialOf(bundle.error());
  Run first = TRY(run(*bundle, inputs_.values, 0, true));
  Trial trial = known;
  if (known.hasty) {
    trial = withCaveats(TRY(assess(*bundle, first)), *bundle);
    if (trial.status == StageStatus::Timeout)
      return trial;
    byText_.clear();
    byCode_.clear();
  }

  const auto varying = [&](const std::string &how, Comparison differences) {
    trial.status = StageStatus::Varies;
    trial.slight = false;
    trial.reason = how;
    trial.differences = std::move(differences);
    return trial;
  };
  for (int attempt = 1; attempt <= repeatCount(thoroughly); ++attempt) {
    const Run again = TRY(run(*bundle, inputs_.values, attempt, true));
    if (!first.trial.ran() || !again.trial.ran())
      continue;
    if (again.trial.status != first.trial.status)
      return varying("only some runs fail: " + (first.observed ? again : first).trial.reason, {});
    if (!first.observed)
      continue;
    const Comparison between = TRY(judge_->compare(*first.observed, *again.observed));
    if (between.agreement == Agreement::Different)
      return varying("from one run to the next, " + between.reason, between);
  }
  // Without a cache, the first run here is not the one that gave the known trial.
  if (first.observed)
    TRY(judge_->judge(*first.observed, first.trial));
  if (first.trial.ran() && first.trial.status != trial.status)
    return varying("only in some runs, " + (trial.reason.empty() ? first.trial : trial).reason, {});
  return trial;
}

Result<std::optional<Trial>> Trials::tryUnmapped(const Point &point, bool evenIfHeavy) {
  if (!mapsLoops_)
    return std::nullopt;
  const Result<Bundle> mapped = compile(point, true);
  const Result<Bundle> unmapped = mapped ? compile(point, false) : mapped;
  if (!unmapped)
    return TRY(trialOf(unmapped.error()));
  if (codeOf(*mapped) == codeOf(*unmapped))
    return std::nullopt;
  if (heavy_ && !evenIfHeavy)
    return Trial{.reason = "it is too large to run on the host's one thread"};
  Run done = TRY(run(*unmapped, inputs_.values, 0, false));
  if (judge_ && done.observed)
    TRY(judge_->judge(*done.observed, done.trial));
  return done.trial;
}

void Trials::stopMapping() {
  mapsLoops_ = false;
  judge_.reset();
  byText_.clear();
  byCode_.clear();
}

int Trials::repeatCount(bool thoroughly) const {
  return (heavy_ ? 1 : 3) * (thoroughly ? 4 : 1);
}

} // namespace irscope::bisection
