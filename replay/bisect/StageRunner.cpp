#include "replay/bisect/StageRunner.h"

#include "core/trace/ShippedStage.h"
#include "replay/bisect/Contraction.h"
#include "replay/bisect/HardwareRounding.h"
#include "replay/bisect/JitteredSums.h"
#include "replay/bisect/PermittedDifference.h"
#include "replay/bisect/Witness.h"
#include "replay/bundle/PtxLines.h"
#include "replay/bundle/UndefinedBehaviour.h"
#include "replay/driver/UndefinedBits.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// About a second on the emulator.
constexpr uint64_t expensiveInstructions = 20'000'000;
/// While searching, a run that takes longer than both is taken for a hang.
constexpr double leastPatienceSeconds = 2;
constexpr double patienceFactor = 20;
constexpr int timedRuns = 5;
/// A longer run is checked for undefined behaviour only before a pass is blamed.
constexpr uint64_t longestCheckedSteps = 10'000'000;
/// Room for the checks' own steps.
constexpr uint64_t checkedStepFactor = 20;
/// A longer run on a GPU is not repeated on the emulator to explain its rounding.
constexpr uint64_t longestExplainedSteps = 100'000'000;
/// Of a run that hangs, a slice needs only the start, and all of that must fit its log.
constexpr uint64_t hangingSteps = 200'000;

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

ContentHash codeOf(const Bundle &bundle) {
  return ContentHash::of(encodeBundle(withoutLines(withoutCaveats(bundle))));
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

StageRunner::StageRunner(EntryCode &code, Inputs inputs, const LaunchOptions &launch,
                         const std::vector<Output> &expected)
    : code_(code), executor_(code.executor()), inputs_(std::move(inputs)), expected_(expected),
      launch_(launch) {}

Result<StageRunner::Run> StageRunner::run(const Bundle &bundle, std::vector<Array> values,
                                          int attempt, bool patiently) {
  const double fullSeconds = executor_.request().replay.compile.timeoutSeconds;
  const double seconds =
      patiently
          ? fullSeconds
          : std::min(fullSeconds, std::max(leastPatienceSeconds, patienceFactor * slowestSeconds_));
  const Result<RunControl> control = withLaunch({}, bundle, launch_);
  if (!control)
    return Run{TRY(resultOf(control.error()))};
  usedGrid_ = usedGrid_ || control->grid;
  usedBlock_ = usedBlock_ || control->block;
  usedSharedBytes_ = usedSharedBytes_ || control->sharedBytes;
  // Without its lines, the same code is the same job in every stage. Only a fault needs them.
  Job job =
      jobOf(withoutLines(withoutCaveats(bundle)), withValues(inputs_, std::move(values)), *control);
  auto [outcome, takenSeconds] = TRY(executor_.run(job, attempt, seconds));
  if (attempt == 0 && outcome.error && outcome.error->kind == ErrorKind::Fault &&
      outcome.device == "cpu") {
    job.bundle.hostPtx = bundle.hostPtx;
    job.bundle.modules = bundle.modules;
    if (auto located = TRY(executor_.run(job, attempt, seconds, &bundle)).outcome.error;
        located && located->kind == ErrorKind::Fault)
      outcome.error = std::move(located);
  }
  if (outcome.error) {
    Run failed{TRY(resultOf(*outcome.error))};
    failed.result.shortTimeout =
        failed.result.status == StageStatus::Timeout && seconds < fullSeconds;
    if (failed.result.shortTimeout)
      failed.result.reason = "it took far longer than the other stages, and was stopped";
    return failed;
  }
  slowestSeconds_ = std::max<double>(slowestSeconds_, takenSeconds);
  if (!oracle_ && outcome.launchCount == 1) {
    launch_.grid = outcome.launches.front().grid;
    launch_.block = outcome.launches.front().block;
    launch_.sharedBytes = outcome.launches.front().dynamicSharedBytes;
  }
  Run done{{.status = StageStatus::Ok, .cost = costOf(outcome), .caveats = outcome.caveats},
           TRY(observe(job, outcome)),
           outcome.steps};
  done.observed->printsInOrder = printsInOrder_;
  done.observed->rules = rules_;
  return done;
}

Result<StageRunner::Run> StageRunner::emulate(const Bundle &bundle, const RunControl &control) {
  const Job job = jobOf(withoutCaveats(bundle), inputs_, TRY(withLaunch(control, bundle, launch_)));
  Outcome outcome = TRY(executor_.emulate(job, &bundle));
  if (outcome.error) {
    Run failed{TRY(resultOf(*outcome.error))};
    failed.result.undefinedLine = outcome.fault.value_or(FaultSite()).line;
    return failed;
  }
  return Run{{.status = StageStatus::Ok}, TRY(observe(job, outcome))};
}

Result<StageRunner::Run> StageRunner::runInstrumented(const ProbePoint &point,
                                                      Instrumentation instrumentation,
                                                      uint64_t stepLimit, bool mapsLoops) {
  const Result<Code> code = code_.compile(point, instrumentation, mapsLoops);
  if (code && instrumentation == Instrumentation::Target && mixesStages(**code))
    return Run();
  Result<Run> done =
      code ? emulate(**code, {.stepLimit = stepLimit}) : tl::unexpected(code.error());
  return done ? done : Run{TRY(resultOf(done.error()))};
}

Rerun StageRunner::rerunOf(const Code &code) {
  return [this, code](std::vector<Array> values) {
    return run(*code, std::move(values), 0, false).map([](Run done) {
      return std::move(done.observed);
    });
  };
}

ExcuseSearch StageRunner::excusesFor(const Code &code, const RunResult &result) {
  const bool ranOnGpu = result.cost && result.cost->milliseconds;
  return [=, this](const Observed &wanted, bool isOutside, const Observed &actual) {
    const auto emulated = [&](const Bundle &bundle) {
      return Emulated{bundle, [&](RunControl control) -> Result<std::optional<Observed>> {
                        control.stepLimit = ranOnGpu ? longestExplainedSteps : 0;
                        return TRY(emulate(bundle, control)).observed;
                      }};
    };
    const Emulated reference = emulated(*referenceCode_);
    return excuseByHardware(wanted, isOutside ? nullptr : &reference, actual, emulated(*code),
                            ranOnGpu, *oracle_);
  };
}

Result<void> StageRunner::compare(const ProbePoint &point, const Code &code,
                                  const Observed &observed, RunResult &result) {
  TRY(oracle_->oracle(observed, rerunOf(code), result, excusesFor(code, result)));
  if (result.status != StageStatus::Ok || !inputs_.floatsAreGiven || !expected_.empty() ||
      !isShipped(TRY(executor_.trace().stage(point.stage))))
    return {};
  // The oracle excuses a sum that cancels. If it is the user's own, and fusion alone moves it, that
  // is what they are looking for.
  Comparison differences = TRY(oracle_->compare(oracle_->reference(), observed));
  if (differences.agreement != Agreement::Different)
    return {};
  const std::optional<Observed> plain = TRY(rerunOf(unfused(*code))(inputs_.values));
  if (!plain ||
      TRY(oracle_->compare(oracle_->reference(), *plain)).agreement == Agreement::Different)
    return {};
  result.status = StageStatus::Differs;
  result.reason = differences.reason;
  result.differences = std::move(differences);
  result.deviation.reset();
  return {};
}

Result<RunResult> StageRunner::assess(const ProbePoint &point, const Code &code, const Run &done) {
  RunResult result = done.result;
  if (done.observed) {
    TRY(compare(point, code, *done.observed, result));
    TRY(measure(*code, *result.cost));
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
  const Result<ReplayModule> module = code_.moduleAt(point);
  if (!module)
    return resultOf(module.error());
  const Result<Code> code = code_.compile(point, *module, Instrumentation::None, mapsLoops_);
  if (!code)
    return resultOf(code.error());
  printsInOrder_ = printsInOrder(module->text, **code);
  rules_ = floatRulesOf(module->text, **code);
  return withCaveats(TRY(byCode_.get(codeOf(**code), [&] { return runAsReference(point, *code); })),
                     **code);
}

Result<RunResult> StageRunner::runAsReference(const ProbePoint &point, const Code &code) {
  Run first = TRY(run(*code, inputs_.values, 0, true));
  // The checks name the operation, where a plain fault has only its PTX.
  if (first.result.status == StageStatus::Fault && !std::exchange(hasFaulted_, true))
    if (const Run checked =
            TRY(runInstrumented(point, Instrumentation::Source, longestCheckedSteps, mapsLoops_));
        checked.result.reason.starts_with(undefinedBehaviour))
      first.result.reason = checked.result.reason;
  if (!first.observed)
    return first.result;
  reference_ = point;
  referenceCode_ = code;
  referenceSteps_ = first.steps;
  expensive_ = first.result.cost->instructions > expensiveInstructions;
  // On a GPU only the host's steps are known, hence the limit's floor.
  if (definedness_ == Definedness::TooLarge && first.steps <= longestCheckedSteps &&
      !executor_.request().byTime)
    TRY(checkReference(point, (checkedStepFactor * first.steps) + longestCheckedSteps));
  // Expected values also vouch for what the reference leaves undefined.
  if (expected_.empty())
    first.observed->undefined = undefined_;
  oracle_ = std::make_unique<OutputOracle>(*first.observed, inputs_, executor_.request().tolerance,
                                           rerunOf(code), repeatCount(false));
  // A language model, say, takes only integers, and has all its floats in its weights.
  if (!rules_.isStrict &&
      (!code->constants.empty() || std::ranges::none_of(inputs_.values, isFloat, &Array::type)))
    oracle_->measureNoiseWith([this, code](uint64_t seed) -> Result<std::optional<Observed>> {
      return TRY(emulate(withJitteredSums(*code), {.jitterSeed = seed})).observed;
    });
  if (!expected_.empty())
    TRY(oracle_->expect(expected_));
  return assess(point, code, first);
}

Result<void> StageRunner::checkReference(const ProbePoint &point, uint64_t stepLimit) {
  Run checked = TRY(runInstrumented(point, Instrumentation::Source, stepLimit, mapsLoops_));
  const StageStatus status = checked.result.status;
  definedness_ = status == StageStatus::Ok                          ? Definedness::Defined
                 : status == StageStatus::Fault                     ? Definedness::Undefined
                 : status == StageStatus::Timeout && stepLimit != 0 ? Definedness::TooLarge
                                                                    : Definedness::Unknown;
  definednessReason_ = checked.result.reason;
  checkedStepLimit_ = stepLimit;
  if (checked.observed)
    undefined_ = std::move(checked.observed->undefined);
  return {};
}

Result<bool> StageRunner::checkLargeReference(const ProbePoint &reference) {
  TRY(checkReference(reference, 0));
  if (undefined_.empty())
    return false;
  oracle_.reset();
  forget();
  return true;
}

Result<std::string> StageRunner::findBrokenAliasing() {
  if (const Result<ReplayModule> module = code_.moduleAt(reference_);
      !module || module->text.find("!tbaa") == std::string::npos)
    return std::string();
  const Run checked = TRY(runInstrumented(reference_, Instrumentation::Aliasing, 0, mapsLoops_));
  return checked.result.status == StageStatus::Fault ? checked.result.reason : "";
}

Result<RunResult> StageRunner::checkLater(const ProbePoint &point, RunResult result,
                                          bool mapsLoops) {
  if (result.status != StageStatus::Ok || definedness_ != Definedness::Defined ||
      point.index() == reference_.index())
    return result;
  const Run checked =
      TRY(runInstrumented(point, Instrumentation::Target, checkedStepLimit_, mapsLoops));
  const UndefinedOutput *output = nullptr;
  if (checked.observed && !checked.observed->undefined.empty())
    output = TRY(oracle_->newlyUndefined(
        undefined_, checked.observed->undefined,
        rerunOf(TRY(code_.compile(point, Instrumentation::None, mapsLoops)))));
  if (output == nullptr && checked.result.status != StageStatus::Fault)
    return result;
  result.status = StageStatus::Fault;
  result.isUndefined = true;
  result.undefinedLine = output != nullptr ? output->line : checked.result.undefinedLine;
  result.reason = output != nullptr ? describe(*output) : checked.result.reason;
  result.differences = {};
  result.deviation.reset();
  return result;
}

LaunchOptions StageRunner::launchUsed() const {
  return {usedGrid_ ? launch_.grid : std::nullopt, usedBlock_ ? launch_.block : std::nullopt,
          usedSharedBytes_ ? launch_.sharedBytes : std::nullopt};
}

Result<RunResult> StageRunner::tryPoint(const ProbePoint &point) {
  Result<ReplayModule> module = code_.moduleAt(point);
  if (!module)
    return resultOf(module.error());
  return byText_.get(ContentHash::of(module->text), [&]() -> Result<RunResult> {
    const Result<Code> code =
        code_.compile(point, std::move(*module), Instrumentation::None, mapsLoops_);
    if (!code)
      return resultOf(code.error());
    const auto runOnce = [&]() -> Result<RunResult> {
      return assess(point, *code, TRY(run(**code, inputs_.values, 0, false)));
    };
    bool isOwn = false;
    RunResult result = TRY(byCode_.get(codeOf(**code), [&] {
      isOwn = true;
      return runOnce();
    }));
    // A fault names an operation, which may be another in a stage with the same code.
    if (!isOwn && result.status == StageStatus::Fault)
      if (Run own = TRY(run(**code, inputs_.values, 0, false)); own.result.status == result.status)
        result.reason = std::move(own.result.reason);
    result = withCaveats(std::move(result), **code);
    return checksEach_ ? checkLater(point, std::move(result), mapsLoops_) : result;
  });
}

Result<RunResult> StageRunner::confirm(const ProbePoint &point, const RunResult &known,
                                       bool thoroughly) {
  if ((known.status == StageStatus::Timeout && !known.shortTimeout) || known.isUndefined)
    return known;
  const Result<Code> code = code_.compile(point, Instrumentation::None, mapsLoops_);
  if (!code)
    return resultOf(code.error());
  const Bundle *bundle = code->get();
  Run first = TRY(run(*bundle, inputs_.values, 0, true));
  RunResult result = known;
  if (known.shortTimeout) {
    result = withCaveats(TRY(assess(point, *code, first)), *bundle);
    if (result.status == StageStatus::Timeout)
      return result;
    forget();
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
    TRY(compare(point, *code, *first.observed, first.result));
  if (first.result.ran() && first.result.status != result.status)
    return varying("only in some runs, " + (result.reason.empty() ? first.result : result).reason,
                   {});
  result = TRY(checkLater(point, std::move(result), mapsLoops_));
  if (result.isUndefined && !std::exchange(checksEach_, true))
    byText_.clear();
  return result;
}

Result<OutsideMatch> StageRunner::match(const ProbePoint &point,
                                        const std::vector<Output> &values) {
  if (values.empty())
    return OutsideMatch();
  const Code code = TRY(code_.compile(point, Instrumentation::None, mapsLoops_));
  Run done = TRY(run(*code, inputs_.values, 0, true));
  return done.observed
             ? oracle_->match(values, std::move(*done.observed), excusesFor(code, done.result))
             : OutsideMatch();
}

Result<bool> StageRunner::permits(const ProbePoint &earlier, const ProbePoint &later) {
  const Code jittered = TRY(compileWithJitter(code_, earlier, mapsLoops_));
  if (!jittered)
    return false;
  const auto observeAt = [&](const ProbePoint &point) -> Result<std::optional<Observed>> {
    return rerunOf(TRY(code_.compile(point, Instrumentation::None, mapsLoops_)))(inputs_.values);
  };
  const std::optional<Observed> before = TRY(observeAt(earlier));
  const std::optional<Observed> after = TRY(observeAt(later));
  if (!before || !after)
    return false;
  return isPermitted(
      *before, *after,
      [&](uint64_t seed) -> Result<std::optional<Observed>> {
        return TRY(emulate(*jittered, {.jitterSeed = seed})).observed;
      },
      *oracle_);
}

Result<bool> StageRunner::fuses(const ProbePoint &earlier, const ProbePoint &later) {
  const Code before = TRY(code_.compile(earlier, Instrumentation::None, mapsLoops_));
  const Code after = TRY(code_.compile(later, Instrumentation::None, mapsLoops_));
  const std::optional<Observed> fused = TRY(rerunOf(after)(inputs_.values));
  if (!fused)
    return false;
  return differsByFusion(*fused, rerunOf(unfused(*before)), rerunOf(unfused(*after)),
                         inputs_.values, *oracle_);
}

Result<std::shared_ptr<const Witness>>
StageRunner::witnessOf(const ProbePoint &good, const ProbePoint &bad, const RunResult &result) {
  const auto runOf = [&](const ProbePoint &point) -> Result<Witness::Run> {
    Code code = TRY(code_.compile(point, Instrumentation::None, mapsLoops_));
    return Witness::Run{point, code,
                        TRY(withLaunch({.schedule = Schedule::Forward}, *code, launch_))};
  };
  Witness witness{TRY(runOf(good)), TRY(runOf(bad)),   inputs_,   "",
                  referenceSteps_,  code_.signature(), mapsLoops_};
  SliceCriterion criterion{SliceCriterion::Kind::Fault};
  const std::vector<OutputComparison> &outputs = result.differences.outputs;
  if (const auto output = std::ranges::find_if(
          outputs, [](const OutputComparison &each) { return each.arrays.differingCount != 0; });
      output != outputs.end()) {
    criterion = {SliceCriterion::Kind::Element, output->name, output->arrays.firstPosition};
    if (const Array *array = oracle_->reference().outputNamed(output->name))
      witness.element = output->name + formatIndices(array->shape, criterion.index);
  } else if (result.differences.printed.agreement == Agreement::Different) {
    const std::optional<Observed> later = TRY(rerunOf(witness.bad.code)(inputs_.values));
    const std::string &earlier = oracle_->reference().printed;
    if (!later)
      return nullptr;
    criterion = {SliceCriterion::Kind::Printed, "",
                 static_cast<uint64_t>(std::ranges::mismatch(earlier, later->printed).in1 -
                                       earlier.begin())};
  }
  if (result.isUndefined)
    witness.undefinedLine = result.undefinedLine;
  if (definedness_ == Definedness::Defined && undefined_.empty())
    witness.checkedStepLimit = checkedStepLimit_;
  witness.good.control.slice = witness.bad.control.slice = criterion;
  if (result.status == StageStatus::Timeout)
    witness.bad.control.stepLimit = std::max(hangingSteps, 2 * referenceSteps_);
  return std::make_shared<const Witness>(std::move(witness));
}

Result<std::optional<RunResult>> StageRunner::tryUnmapped(const ProbePoint &point,
                                                          bool evenIfExpensive) {
  if (!mapsLoops_ || executor_.producerOf(point.stage).lowersInPython)
    return std::nullopt;
  const Result<Code> mapped = code_.compile(point, Instrumentation::None, true);
  const Result<Code> unmapped =
      mapped ? code_.compile(point, Instrumentation::None, false) : mapped;
  if (!unmapped)
    return TRY(resultOf(unmapped.error()));
  if (codeOf(**mapped) == codeOf(**unmapped))
    return std::nullopt;
  if (expensive_ && !evenIfExpensive)
    return RunResult{.reason = "it is too large to run on the host's one thread"};
  Run done = TRY(run(**unmapped, inputs_.values, 0, false));
  if (!oracle_ || !done.observed)
    return done.result;
  TRY(oracle_->oracle(*done.observed, rerunOf(*unmapped), done.result,
                      excusesFor(*unmapped, done.result)));
  // Poison may take the right value on the host and a wrong one in a kernel.
  return TRY(checkLater(point, std::move(done.result), /*mapsLoops=*/false));
}

void StageRunner::stopMapping() {
  mapsLoops_ = false;
  definedness_ = Definedness::TooLarge;
  undefined_.clear();
  oracle_.reset();
  forget();
}

void StageRunner::forget() {
  byText_.clear();
  byCode_.clear();
}

int StageRunner::repeatCount(bool thoroughly) const {
  return (expensive_ ? 1 : 3) * (thoroughly ? 4 : 1);
}

} // namespace irscope::bisection
