#include "replay/bisect/Witness.h"

#include "core/support/Parallel.h"
#include "core/trace/ShippedStage.h"
#include "replay/bisect/Spread.h"
#include "replay/bundle/ExportedGlobals.h"
#include "replay/bundle/Slice.h"
#include "replay/bundle/UndefinedBehaviour.h"
#include "replay/debug/StageCode.h"

namespace irscope::bisection {
namespace {

/// The work of things, in the emulator's steps. A replay is mostly its compile.
constexpr uint64_t stepsOfMillisecond = 50'000;
constexpr uint64_t stepsOfPtxByte = 100;
constexpr uint64_t stepsOfFork = 15'000;
/// A step of the host has one lane.
constexpr uint64_t hostStepsInStep = 4;
/// Taps make a run so many times as long, and mutants may have so many replays' worth.
constexpr uint64_t leastTapFactor = 3;
constexpr uint64_t greatestTapFactor = 100;
constexpr uint64_t mutantReplays = 2;
constexpr size_t leastMutants = 20;
constexpr size_t largestTappedPtxBytes = 2 << 20;

constexpr size_t inputCount = 3;

/// Other floats, integers in another order, and smaller counts, which stay within the same arrays.
/// A multiple of 16 stays one, since a kernel may have been promised that.
Inputs varied(const Inputs &inputs, uint64_t number) {
  std::vector<Array> values = withRandomFloats(inputs.values, number);
  for (Array &value : values) {
    if (const size_t count = value.elementCount(); count > 1 && !isFloat(value.type))
      std::ranges::rotate(value.bytes,
                          value.bytes.begin() + ((number % count) * sizeInBytes(value.type)));
    if (!value.shape.empty() || isFloat(value.type) || value.at(0) < 2)
      continue;
    const uint64_t count = value.bitsAt(0);
    const uint64_t unit = count % 16 == 0 ? 16 : 1;
    if (count > unit)
      value.setBits(0, number == 1 ? count - unit : count / unit / 2 * unit);
  }
  return withValues(inputs, std::move(values));
}

class OperationFinder {
public:
  OperationFinder(CachedExecutor &executor, const Witness &witness)
      : executor_(executor), witness_(witness) {}

  Result<WrongOperation> find() {
    const auto prepare = [&](size_t task) { return task == 0 ? compileTapped() : slice(task - 1); };
    TRY(inParallel(3, prepare, static_cast<int>(executor_.width())));
    const ProbePoint &point = witness_.bad.point;
    const auto code =
        TRY(StageCode::of(executor_.trace(), executor_.compileRequest(point.stage, point.side),
                          witness_.signature.entry));
    if (TRY(isOnlyConflict())) {
      WrongOperation found{.stage = point.stage, .isConflict = true};
      found.suspects.push_back({code->operationOn(fault_.line)});
      if (fault_.otherLine != fault_.line)
        found.suspects.push_back({code->operationOn(fault_.otherLine)});
      return found;
    }
    MutantRunner runner{.run = std::bind_front(&OperationFinder::runMutants, this),
                        .inputCount = inputCount};
    if (tapped_) {
      if (badSteps_ != 0)
        tapFactor_ = std::clamp(tappedSteps_ / badSteps_, leastTapFactor, greatestTapFactor);
      runner.taps = TRY(tapsOf(*tapped_));
      runner.capacity = capacity();
    }
    WrongOperation found =
        TRY(findWrongOperation({slices_[0], slices_[1], earlierText_,
                                std::bind_front(&OperationFinder::findUndefinedLine, this)},
                               *code, runner));
    found.stage = point.stage;
    found.element = witness_.element;
    return found;
  }

private:
  size_t ptxBytes() const {
    size_t bytes = witness_.bad.code->hostPtx.size();
    for (const KernelModule &module : witness_.bad.code->modules)
      bytes += module.ptx.size();
    return bytes;
  }

  uint64_t stepsOfRun() const { return std::max(witness_.steps, goodSteps_.load()); }

  size_t capacity() const {
    return mutantReplays *
           ((stepsOfMillisecond * executor_.producerOf(witness_.bad.point.stage).replayCompileMs) +
            (stepsOfPtxByte * ptxBytes()) + stepsOfRun()) /
           (stepsOfFork + (tapFactor_ * stepsOfRun() /
                           (witness_.bad.code->modules.empty() ? hostStepsInStep : 1)));
  }

  Result<Outcome> emulate(const Bundle &code, RunControl control, const Inputs &inputs,
                          uint64_t stepLimit) const {
    control.slice.reset();
    control.stepLimit = stepLimit;
    return executor_.emulate(jobOf(withoutCaveats(code), inputs, control));
  }

  /// Room for a stage that does more work than the one before it, and not for one that hangs.
  uint64_t trialStepLimit() const {
    constexpr uint64_t leastSteps = 30'000;
    return leastSteps + (8 * tapFactor_ * stepsOfRun());
  }

  /// A wrong index can cause a race too, but then the results are also wrong in lockstep.
  Result<bool> isOnlyConflict() const {
    if (fault_.line == 0 || fault_.otherLine == 0)
      return false;
    RunControl control = witness_.bad.control;
    control.schedule = Schedule::Lockstep;
    return isRight(TRY(emulate(*witness_.bad.code, control, witness_.inputs, trialStepLimit())),
                   TRY(globalsOf(*witness_.bad.code)), trials_);
  }

  /// The slices alone must do where that fails.
  Result<void> compileTapped() {
    if (capacity() < leastMutants || ptxBytes() > largestTappedPtxBytes)
      return {};
    const Result<Code> code =
        EntryCode(executor_, witness_.signature)
            .compile(witness_.bad.point, Instrumentation::Taps, witness_.mapsLoops);
    if (!code && code.error().kind == ErrorKind::Cancelled)
      return tl::unexpected(code.error());
    // In place of shipped PTX it is the IR before it.
    if (!code || isShipped(TRY(executor_.trace().stage(witness_.bad.point.stage))))
      return {};
    tapped_ = *code;
    // A run that hangs has a limit already, and says nothing of what taps cost.
    if (witness_.bad.control.stepLimit == 0)
      tappedSteps_ = TRY(emulate(*tapped_, witness_.bad.control, witness_.inputs,
                                 greatestTapFactor * witness_.steps))
                         .steps;
    return {};
  }

  /// Poison mostly shows as a wrong value, so that nothing has looked for it yet.
  Result<uint32_t> findUndefinedLine() {
    if (witness_.undefinedLine || !witness_.checkedStepLimit || capacity() < leastMutants)
      return witness_.undefinedLine.value_or(0);
    const Code code =
        TRY(EntryCode(executor_, witness_.signature)
                .compile(witness_.bad.point, Instrumentation::Target, witness_.mapsLoops));
    if (mixesStages(*code))
      return 0;
    const Outcome outcome =
        TRY(emulate(*code, witness_.bad.control, witness_.inputs, *witness_.checkedStepLimit));
    if (outcome.error && outcome.fault && outcome.error->message.starts_with(undefinedBehaviour))
      return outcome.fault->line;
    const auto poisoned = std::ranges::find(outcome.undefined, true, &UndefinedOutput::isPoison);
    return poisoned != outcome.undefined.end() ? poisoned->line : 0;
  }

  Result<void> slice(size_t side) {
    const bool isGood = side == 0;
    const auto &[point, code, control] = isGood ? witness_.good : witness_.bad;
    Outcome outcome =
        TRY(executor_.emulate(jobOf(withoutCaveats(*code), witness_.inputs, control)));
    const bool isMeantToFail = !isGood && control.slice->kind == SliceCriterion::Kind::Fault;
    if (outcome.error && (outcome.slice.empty() || !isMeantToFail))
      return tl::unexpected(*outcome.error);
    slices_[side] = TRY(decodeSlice(outcome.slice));
    if (isGood) {
      earlierText_ = TRY(EntryCode(executor_, witness_.signature).moduleAt(point)).text;
      goodSteps_ = outcome.steps;
      trials_ = TRY(trialsOf(outcome));
    } else {
      badSteps_ = outcome.steps;
      fault_ = outcome.fault.value_or(FaultSite());
    }
    return {};
  }

  /// Gives the outputs of the good side.
  Result<MutantTrials> trialsOn(const Inputs &inputs, uint64_t stepLimit) const {
    Outcome outcome = TRY(emulate(*witness_.good.code, witness_.good.control, inputs, stepLimit));
    return trialsOf(outcome);
  }

  Result<MutantTrials> trialsOf(Outcome &outcome) const {
    if (outcome.error)
      return tl::unexpected(*outcome.error);
    return MutantTrials{{},
                        takeArrays(outcome, TRY(globalsOf(*witness_.good.code))).outputs,
                        std::move(outcome.printed)};
  }

  Result<MutantResults> runMutants(std::vector<Mutant> mutants, size_t input) {
    RunControl control = witness_.bad.control;
    const uint64_t stepLimit = trialStepLimit();
    const Inputs inputs = input == 0 ? witness_.inputs : varied(witness_.inputs, input);
    if (input != 0 && inputs.values == witness_.inputs.values)
      return fail(ErrorKind::Unsupported, "the entry has no input to vary");
    MutantTrials trials = input == 0 ? trials_ : TRY(trialsOn(inputs, stepLimit));
    trials.mutants = std::move(mutants);
    control.mutants = encodeTrials(trials);
    const Outcome outcome = TRY(emulate(*tapped_, control, inputs, stepLimit));
    if (outcome.mutants.empty() && outcome.error)
      return tl::unexpected(*outcome.error);
    MutantResults results = TRY(decodeResults(outcome.mutants));
    results.mutants.resize(trials.mutants.size());
    return results;
  }

  CachedExecutor &executor_;
  const Witness &witness_;
  /// Of the good side, and of the bad.
  std::array<Slice, 2> slices_;
  std::string earlierText_;
  std::atomic<uint64_t> goodSteps_ = 0;
  uint64_t badSteps_ = 0;
  FaultSite fault_;
  Code tapped_;
  uint64_t tappedSteps_ = 0;
  uint64_t tapFactor_ = leastTapFactor;
  MutantTrials trials_;
};

} // namespace

Result<void> nameOperation(CachedExecutor &executor, Bisection &bisection) {
  std::optional<Culprit> &culprit = bisection.entries.front().culprit;
  // A dispatch shows its fault in far fewer steps than the program that calls it.
  std::shared_ptr<const Witness> witness;
  for (EntryBisection &entry : bisection.entries) {
    if (!entry.culprit)
      continue;
    const auto own = std::exchange(entry.culprit->witness, nullptr);
    if (own && culprit && entry.culprit->firstBad == culprit->firstBad &&
        (!witness || own->steps < witness->steps / 4))
      witness = own;
  }
  if (!witness)
    return {};
  Result<WrongOperation> found = OperationFinder(executor, *witness).find();
  if (found)
    culprit->operation = std::move(*found);
  else if (found.error().kind == ErrorKind::Cancelled)
    return tl::unexpected(found.error());
  else
    bisection.caveats.push_back(
        {CaveatKind::Note, fmt::format("No operation is named: {}.", found.error().message)});
  return {};
}

} // namespace irscope::bisection
