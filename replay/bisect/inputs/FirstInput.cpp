#include "replay/bisect/inputs/FirstInput.h"

#include "replay/bisect/inputs/InputGenerator.h"
#include "replay/bisect/inputs/TrialRunner.h"
#include "replay/driver/UndefinedBits.h"

#include <algorithm>
#include <set>

namespace irscope::bisection {
namespace {

/// An output with more NaN than this can hide a fault.
constexpr double hidingNanShare = 0.25;
constexpr size_t mostAttempts = 96;
/// Of these, how many follow an input that merely has too many NaN.
constexpr size_t furtherAttempts = 6;
constexpr double runSeconds = 2;
constexpr double allSeconds = 10;
/// Stages that compile and then meet something unsupported.
constexpr int mostRefusals = 4;

/// A program with more code and constants is taken for a model, of which one run must do.
constexpr size_t modelBytes = size_t{8} << 20;
constexpr double modelRunSeconds = 10;

/// From worst to best.
enum class Fitness { Unsupported, Fails, TooLong, WritesNothing, WritesNan, Good };

struct Assessment {
  Fitness fitness = Fitness::Unsupported;
  double nanShare = 0;
  std::string flaw;

  bool beats(const Assessment &other) const {
    return fitness != other.fitness ? fitness > other.fitness : nanShare < other.nanShare;
  }
};

/// Roots and logarithms want positive floats, and a divisor is not zero.
TestInput withPositiveValues(TestInput input) {
  for (auto &[number, recipe] : input.recipes)
    if (recipe.isRandom() && isFloat(recipe.type))
      recipe.values = FloatRange{0, 1};
    else if (recipe.isRandom() && recipe.type != ElementType::I1)
      recipe.values = IntegerRange{1, 7};
  return input;
}

/// Integers that serve as indices must stay below the sizes.
TestInput withIntegersBelow(TestInput input, int64_t size) {
  for (auto &[number, recipe] : input.recipes)
    if (recipe.isRandom() && !isFloat(recipe.type))
      recipe = indicesBelow(recipe, size);
  return input;
}

class Planner {
public:
  Planner(CachedExecutor &executor, const InputSpace &space, const Bundle &bundle)
      : space_(space), bundle_(bundle), runner_(executor, space), generator_(space, {}) {}

  struct Plan {
    FirstInput first;
    Assessment assessment;
  };

  Result<Plan> run() {
    const std::vector<TestInput> guesses = listGuesses();
    Plan best{{guesses.front()}};
    best.assessment = TRY(assess(best.first.input));
    const Assessment initial = best.assessment;
    if (initial.fitness == Fitness::Unsupported ||
        (initial.fitness == Fitness::TooLong && !space_.needsGuesses()))
      return best;
    std::set<std::string> seen{space_.keyOf(guesses.front())};
    size_t limit = mostAttempts;
    for (size_t attempt = 1; attempt < limit && runner_.spentSeconds() < allSeconds &&
                             best.assessment.fitness != Fitness::Good;
         ++attempt) {
      if (best.assessment.fitness == Fitness::WritesNan)
        limit = std::min(limit, attempt + furtherAttempts);
      TestInput input = attempt < guesses.size() ? guesses[attempt] : vary(guesses);
      if (!seen.insert(space_.keyOf(input)).second)
        continue;
      if (const Assessment assessment = TRY(assess(input));
          assessment.beats(best.assessment) &&
          assessment.fitness >=
              (space_.needsGuesses() ? Fitness::WritesNothing : Fitness::WritesNan))
        best = {{std::move(input), space_.needsGuesses() ? "" : initial.flaw}, assessment};
    }
    return best;
  }

  /// A model's work grows with its sizes, and its integers index tables, of which the smallest may
  /// have two rows. So few guesses are worth their runs.
  Result<Plan> runForModel() {
    const bool hasSizes = space_.needsGuesses();
    Plan plan;
    std::set<std::string> seen;
    std::string firstFlaw;
    int64_t size = 2;
    for (const int64_t bound : {0, 2, 1}) {
      for (;; size = 1) {
        TestInput input = space_.guess(size);
        input = bound == 0 ? input : withIntegersBelow(input, bound);
        if (!seen.insert(space_.keyOf(input)).second)
          break;
        const Assessment assessment =
            TRY(assess(input, hasSizes ? modelRunSeconds : runSeconds, /*checksOrder=*/false));
        if (seen.size() == 1)
          firstFlaw = assessment.flaw;
        if (seen.size() == 1 || assessment.beats(plan.assessment))
          plan = {{std::move(input), hasSizes || bound == 0 ? "" : firstFlaw, true}, assessment};
        if (assessment.fitness != Fitness::TooLong)
          break;
      }
      if (plan.assessment.fitness != Fitness::Fails)
        break;
    }
    return plan;
  }

  bool hasRunTooLong() const { return hasRunTooLong_; }

private:
  /// A kernel's sizes fill a few tiles, and then its loops run often enough to be pipelined.
  std::vector<TestInput> listGuesses() const {
    const bool isBareKernel = !bundle_.modules.empty() &&
                              std::ranges::count(space_.signature().arguments,
                                                 ParameterKind::Pointer, &Parameter::kind) > 0;
    std::vector<int64_t> sizes = isBareKernel ? std::vector<int64_t>{128, 256, 64, 32, 16, 4}
                                              : std::vector<int64_t>{8, 16, 4, 64, 2};
    for (const Parameter &parameter : space_.signature().arguments)
      std::ranges::copy_if(parameter.shape, std::back_inserter(sizes), [&](int64_t size) {
        return size > 1 && size <= 256 && sizes.size() < 8 && std::ranges::count(sizes, size) == 0;
      });
    std::vector<TestInput> guesses;
    for (const int64_t size : sizes) {
      guesses.push_back(space_.guess(size));
      guesses.push_back(withPositiveValues(guesses.back()));
    }
    const TestInput first = guesses.front();
    std::set<int64_t, std::greater<>> bounds{64, 4, 2, 1};
    for (const int64_t size : dimensionsOf(space_, first))
      bounds.insert(std::min<int64_t>(size, 64));
    for (const int64_t bound : bounds)
      guesses.push_back(withIntegersBelow(first, bound));
    if (space_.openLaunch().blockRank > 0)
      for (const uint32_t threads : {32, 128, 256, 1024, 1}) {
        const uint32_t side = threads == 1024 ? 32 : threads == 1 ? 1 : 8;
        guesses.push_back(first);
        guesses.back().launch.block =
            space_.openLaunch().blockRank == 1 ? Dim3{threads, 1, 1} : Dim3{side, side, 1};
      }
    if (space_.openLaunch().gridRank > 0) {
      guesses.push_back(first);
      guesses.back().launch.grid = Dim3{1, 1, 1};
    }
    return guesses;
  }

  /// Strides differ from sizes, and the operands of a convolution from each other.
  TestInput vary(const std::vector<TestInput> &guesses) {
    ValuePicker &picker = generator_.picker();
    if (picker.oneIn(2))
      return generator_.vary(picker.among(guesses)).input;
    TestInput input = generator_.reseed(picker.among(guesses));
    for (const SizeSlot &slot : sizeSlotsOf(space_, input)) {
      const int64_t size = sizeAt(input, slot);
      setSize(space_, input, slot,
              picker.among(slot.dimension ? std::array<int64_t, 4>{1, 2, 3, size}
                                          : std::array<int64_t, 4>{0, 1, size, size * size}));
    }
    return input;
  }

  Result<Assessment> assess(TestInput &input, double seconds = runSeconds,
                            bool checksOrder = true) {
    const uint64_t stepLimit = TrialRunner::stepsIn(seconds);
    Trial trial = TRY(runner_.runAndFit(bundle_, input, stepLimit));
    hasRunTooLong_ |= trial.endedWith(ErrorKind::Timeout);
    if (trial.error)
      return Assessment{.fitness = trial.endedWith(ErrorKind::Timeout)       ? Fitness::TooLong
                                   : trial.endedWith(ErrorKind::Unsupported) ? Fitness::Unsupported
                                                                             : Fitness::Fails,
                        .flaw = trial.error->message};
    const Inputs inputs = space_.make(input);
    Observed &observed = trial.observed;
    fillUndefined(observed.outputs, observed.undefined);
    // Wrong guesses of sizes, strides and indices make threads write over each other.
    if (checksOrder && trial.launchCount > 0 &&
        (space_.needsGuesses() || space_.hasMadeUpTensors())) {
      Trial back = TRY(runner_.run(bundle_, inputs, input.launch,
                                   {.stepLimit = stepLimit, .schedule = Schedule::Backward}));
      fillUndefined(back.observed.outputs, observed.undefined);
      if (back.error ||
          compareOutputs(
              {observed.outputs, observed.printed}, {back.observed.outputs, back.observed.printed},
              [](const std::string &) {
                return CompareOptions();
              }).agreement == Agreement::Different)
        return Assessment{.fitness = Fitness::Fails,
                          .flaw = "its results depend on the order of its threads"};
    }
    const Written written = writtenBy(observed, inputs.values);
    if (!written.anything)
      return Assessment{.fitness = Fitness::WritesNothing,
                        .flaw = observed.undefined.empty() ? "it writes nothing"
                                                           : describe(observed.undefined.front())};
    if (written.greatestNanShare > hidingNanShare)
      return Assessment{Fitness::WritesNan, written.nanShare,
                        "its outputs are largely NaN or infinite"};
    return Assessment{Fitness::Good};
  }

  const InputSpace &space_;
  const Bundle &bundle_;
  TrialRunner runner_;
  InputGenerator generator_;
  bool hasRunTooLong_ = false;
};

Result<Planner::Plan> planFor(EntryCode &code, const ProbePoint &point, const InputSpace &space,
                              const Code &plain) {
  const bool mayBeModel =
      !plain->modules.empty() &&
      std::ranges::count(space.signature().arguments, ParameterKind::Tensor, &Parameter::kind) > 0;
  if (!mayBeModel || bytesOf(*plain) <= modelBytes) {
    const Code checked =
        code.compile(point, Instrumentation::Source, /*mapsLoops=*/true).value_or(plain);
    Planner planner(code.executor(), space, *checked);
    Planner::Plan plan = TRY(planner.run());
    if (!mayBeModel || !planner.hasRunTooLong() || plan.assessment.fitness > Fitness::TooLong ||
        (plan.assessment.fitness == Fitness::TooLong && !space.needsGuesses()))
      return plan;
  }
  return Planner(code.executor(), space, *plain).runForModel();
}

} // namespace

Result<FirstInput> findFirstInput(EntryCode &code, const std::vector<ProbePoint> &points,
                                  InputSpace &space) {
  int refusalCount = 0;
  for (const ProbePoint &point : points) {
    if (!point.distinct || point.priority == ProbePoint::Priority::Never)
      continue;
    const Result<Code> plain = code.compile(point, Instrumentation::None, /*mapsLoops=*/true);
    if (!plain &&
        (plain.error().kind == ErrorKind::Cancelled || plain.error().kind == ErrorKind::BadInput))
      return tl::unexpected(plain.error());
    if (!plain)
      continue;
    space.fitTo(**plain);
    if (!space.hasChoices())
      break;
    const auto [first, assessment] = TRY(planFor(code, point, space, *plain));
    if (assessment.fitness == Fitness::Unsupported && ++refusalCount < mostRefusals)
      continue;
    if (space.needsGuesses() &&
        (assessment.fitness == Fitness::Fails || assessment.fitness == Fitness::TooLong))
      return fail(ErrorKind::BadInput, "{} (irscope found none that work; on its first guess: {})",
                  space.requireNoGuesses().error().message, assessment.flaw);
    if (space.hasMadeUpTensors() && assessment.fitness == Fitness::Fails)
      return fail(
          ErrorKind::BadInput,
          "the trace lacks tensors of launch {}, and no made-up ones will do: {}; give them "
          "with --arg, or record them",
          space.launch()->number, assessment.flaw);
    return first;
  }
  return FirstInput{space.guess(1)};
}

} // namespace irscope::bisection
