#include "replay/bisect/inputs/TrialRunner.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

// Rough estimates of what one core takes, in nanoseconds.
constexpr uint64_t perRun = 3'000'000;
constexpr uint64_t perByteOfPtx = 60;
constexpr uint64_t perByteOfData = 5;
constexpr uint64_t perHostStep = 15;
constexpr uint64_t perWarpStep = 80;

constexpr int64_t firstLength = 1024;
/// An input that needs a longer array is taken for one with a wrong size or index.
constexpr int64_t greatestLength = int64_t{1} << 21;

uint64_t nanosecondsOf(const Job &job, const Outcome &outcome) {
  uint64_t data = 0;
  for (const Constant &constant : job.bundle.constants)
    data += constant.bytes.size();
  const uint64_t ptx = bytesOf(job.bundle) - data;
  for (const Array &argument : job.arguments)
    data += argument.bytes.size();
  return perRun + (perByteOfPtx * ptx) + (perByteOfData * data) +
         (outcome.steps * (job.bundle.modules.empty() ? perHostStep : perWarpStep));
}

void crop(Observed &observed, const std::string &name, int64_t length) {
  const auto output = std::ranges::find(observed.outputs, name, &Output::name);
  if (output == observed.outputs.end())
    return;
  output->value.shape = {length};
  output->value.bytes.resize(length * sizeInBytes(output->value.type));
  for (UndefinedOutput &undefined : observed.undefined)
    if (undefined.name == name)
      undefined.bits.resize(output->value.bytes.size());
}

} // namespace

uint64_t TrialRunner::stepsIn(double seconds) {
  return static_cast<uint64_t>(std::min(seconds, 1e6) * 1e9 / perWarpStep) + 1;
}

Result<Trial> TrialRunner::run(const Bundle &bundle, const Inputs &inputs,
                               const LaunchOptions &launch, RunControl control) {
  if (control.schedule == Schedule::Parallel)
    control.schedule = Schedule::Forward;
  // Trials are compared only with each other, and how tensor cores round is no fault of a pass.
  control.tensorCores = exactSums;
  const Result<RunControl> launched = withLaunch(control, bundle, launch);
  if (!launched)
    return Trial{launched.error()};
  const Job job = jobOf(withoutCaveats(bundle), inputs, *launched);
  Outcome outcome = TRY(executor_.emulate(job));
  spentNanoseconds_ += nanosecondsOf(job, outcome);
  return Trial{outcome.error,
               outcome.error ? Observed() : TRY(observe(job, outcome)),
               outcome.steps,
               outcome.launchCount,
               std::move(outcome.touchedBytes),
               std::move(outcome.blocks)};
}

/// An element's value depends only on its position, so a longer array is the same memory, grown.
Result<Trial> TrialRunner::runAndFit(const Bundle &bundle, TestInput &input, uint64_t stepLimit) {
  std::map<size_t, int64_t *> lengths;
  for (auto &[number, recipe] : input.recipes)
    if (space_.launch() == nullptr && space_.parameter(number).kind == ParameterKind::Pointer &&
        space_.parameter(number).shape.empty() && space_.parameter(number).suggestedValue.empty()) {
      recipe.shape = {std::max(
          firstLength, std::max(recipe.shape[0], std::min(2 * recipe.shape[0], greatestLength)))};
      lengths[number] = recipe.shape.data();
    }
  for (;;) {
    Trial trial = TRY(
        run(bundle, space_.make(input), input.launch, {.stepLimit = stepLimit, .profiles = true}));
    const auto neededBy = [&](size_t number) {
      return space_.lengthFor(number, input.recipes.at(number).type,
                              number < trial.touchedBytes.size() ? trial.touchedBytes[number] : 0);
    };
    int64_t wanted = 0;
    for (const auto &[number, length] : lengths)
      if (trial.error && neededBy(number) > *length)
        wanted = std::max(wanted, neededBy(number));
    if (wanted > 0 && wanted <= greatestLength) {
      // The arrays of one entry tend to be of a size.
      for (const auto &[number, length] : lengths)
        *length = std::max(*length, std::min(4 * wanted, greatestLength));
      continue;
    }
    for (const auto &[number, length] : lengths) {
      // An empty array shows a load that was hoisted out of an empty loop. A kernel may point a
      // copy of no bytes anywhere.
      const bool isEmpty = bundle.modules.empty() && !trial.error &&
                           trial.touchedBytes.at(number) == 0 &&
                           space_.parameter(number).dereferenceableBytes == 0;
      *length = isEmpty ? 0 : std::min(*length, neededBy(number));
      crop(trial.observed, argumentName(number), *length);
    }
    return trial;
  }
}

} // namespace irscope::bisection
