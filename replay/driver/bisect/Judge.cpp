#include "replay/driver/bisect/Judge.h"

#include "replay/bundle/ArrayRecipe.h"

#include <algorithm>
#include <cmath>

namespace irscope::bisection {
namespace {

/// Another order of summing errs a few times more than a nudge of the terms shows.
constexpr double noiseMargin = 4;

bool isSlight(const Comparison &comparison) {
  return comparison.agreement == Agreement::Different &&
         comparison.printed != Agreement::Different &&
         std::ranges::all_of(comparison.outputs, [](const OutputComparison &output) {
           return output.arrays.agreement != Agreement::Different || output.arrays.slight;
         });
}

/// Moves each float to a neighbour or leaves it, at random.
std::vector<Array> nudged(std::vector<Array> inputs, uint64_t seed) {
  uint64_t stream = 0;
  for (Array &input : inputs) {
    if (!isFloat(input.type))
      continue;
    const auto count = static_cast<int64_t>(input.elementCount());
    const Array steps = makeArray({ElementType::U8, {count}, IntegerRange{0, 2}}, seed, stream++);
    for (int64_t i = 0; i < count; ++i)
      if (std::isnormal(input.at(i)))
        input.setBits(i, input.bitsAt(i) + steps.bitsAt(i) - 1);
  }
  return inputs;
}

/// numpy computes in float64 and int64 unless told otherwise, so a value is rounded to the type of
/// the output.
Result<Array> fitted(const Output &wanted, const Array &output) {
  const Array &value = wanted.value;
  const bool isFlat = value.shape.size() <= 1 || output.shape.size() <= 1;
  if ((isFlat ? value.elementCount() != output.elementCount() : value.shape != output.shape) ||
      isFloat(value.type) != isFloat(output.type))
    return fail(ErrorKind::BadInput, "--expect {0}: the file holds a {1}, and {0} is a {2}",
                wanted.name, formatShape(value.shape, value.type),
                formatShape(output.shape, output.type));
  Array result = output;
  for (size_t i = 0, count = value.elementCount(); i < count; ++i)
    result.setBits(i, isFloat(output.type)           ? floatBits(output.type, value.at(i))
                      : sizeInBytes(value.type) == 8 ? value.bitsAt(i)
                                                     : static_cast<int64_t>(value.at(i)));
  return result;
}

} // namespace

Judge::Judge(Observed reference, const std::vector<Array> &inputs, const Tolerance &tolerance,
             Rerun rerun, int rerunCount)
    : reference_(std::move(reference)), inputs_(inputs), tolerance_(tolerance),
      rerun_(std::move(rerun)), rerunCount_(rerunCount) {}

Result<void> Judge::expect(const std::vector<Output> &values) {
  Observed expected;
  for (const Output &wanted : values) {
    const auto output = std::ranges::find(reference_.outputs, wanted.name, &Output::name);
    if (output == reference_.outputs.end()) {
      std::string names;
      for (const Output &each : reference_.outputs)
        names += (names.empty() ? "; it has: " : ", ") + each.name;
      return fail(ErrorKind::BadInput, "--expect {}: the entry has no such output{}", wanted.name,
                  names);
    }
    expected.outputs.push_back({wanted.name, TRY(fitted(wanted, output->value))});
  }
  expected_ = std::move(expected);
  return {};
}

Result<void> Judge::judge(const Observed &actual, Trial &trial) {
  trial.differences = TRY(compare(expected_ ? *expected_ : reference_, actual));
  trial.status =
      trial.differences.agreement == Agreement::Different ? StageStatus::Differs : StageStatus::Ok;
  trial.reason = trial.differences.reason;
  trial.slight = !tolerance_.isSet() && isSlight(trial.differences);
  return {};
}

Result<Comparison> Judge::compare(const Observed &expected, const Observed &actual) {
  Comparison comparison = compareWith(expected, actual, false, {});
  if (tolerance_.isSet() || comparison.agreement != Agreement::Different)
    return comparison;
  const bool tf32 = expected.usesTf32 || actual.usesTf32;
  if (tf32) {
    comparison = compareWith(expected, actual, true, {});
    if (comparison.agreement != Agreement::Different)
      allowedTf32_ = true;
  }
  if (!isSlight(comparison))
    return comparison;
  std::call_once(noiseMeasured_, [&] { noise_ = measureNoise(); });
  Comparison lenient = compareWith(expected, actual, tf32, TRY(noise_));
  if (lenient.agreement == Agreement::Different)
    return comparison;
  allowedNoise_ = true;
  return lenient;
}

Comparison Judge::compareWith(const Observed &expected, const Observed &actual, bool allowsTf32,
                              const std::map<std::string, double> &noise) const {
  // Expected values say nothing of printed text.
  const bool comparesText = !expected_ || &expected != &*expected_;
  return compareOutputs({expected.outputs, expected.printed},
                        {actual.outputs, comparesText ? std::string_view(actual.printed) : ""},
                        [&](const std::string &name) {
                          return CompareOptions{.tolerance = tolerance_,
                                                .allowsTf32 = allowsTf32,
                                                .noise = noise.contains(name) ? noise.at(name) : 0,
                                                .ignoresUnwritten = true,
                                                .initial = initialValueOf(name)};
                        });
}

/// How far each output moves when the inputs move by their last bit.
Result<std::map<std::string, double>> Judge::measureNoise() {
  std::map<std::string, double> noise;
  for (int round = 0; round < rerunCount_; ++round)
    if (const std::optional<Observed> moved = TRY(rerun_(nudged(inputs_, round))))
      for (const auto &[name, arrays] : compareWith(reference_, *moved, false, {}).outputs)
        noise[name] = std::max(noise[name], noiseMargin * arrays.largestError);
  return noise;
}

const Array *Judge::initialValueOf(const std::string &output) const {
  for (size_t i = 0; i < inputs_.size(); ++i)
    if (output == argumentName(i))
      return &inputs_[i];
  return nullptr;
}

Judge::NanShares Judge::nanShares() const {
  NanShares shares;
  double allWritten = reference_.printed.empty() ? 0 : 1;
  double allNans = 0;
  for (const auto &[name, value] : reference_.outputs) {
    const Array *initial = initialValueOf(name);
    const bool hasInitial = initial != nullptr && initial->bytes.size() == value.bytes.size();
    double written = 0;
    double nans = 0;
    for (size_t i = 0, count = value.elementCount(); i < count; ++i) {
      if (isUnwritten(value, i) || (hasInitial && initial->bitsAt(i) == value.bitsAt(i)))
        continue;
      ++written;
      nans += !std::isfinite(value.at(i));
    }
    shares.greatest = std::max(shares.greatest, nans / std::max(written, 1.0));
    allWritten += written;
    allNans += nans;
  }
  shares.overall = allNans / std::max(allWritten, 1.0);
  return shares;
}

std::vector<std::string> Judge::notes() const {
  std::vector<std::string> notes;
  if (allowedTf32_)
    notes.emplace_back("Some stages multiply in tf32, and were allowed its rounding; --rtol sets a "
                       "tolerance of your own.");
  if (allowedNoise_)
    notes.emplace_back("Some stages differ by more than the usual rounding, but by no more than a "
                       "change in the inputs' last bits explains; --rtol sets a tolerance of your "
                       "own.");
  bool changesNothing = !reference_.outputs.empty() && reference_.printed.empty();
  for (const auto &[name, value] : reference_.outputs) {
    const Array *initial = initialValueOf(name);
    changesNothing &= initial != nullptr && *initial == value;
    const ArrayStatistics statistics = measure(value);
    const size_t blind = statistics.nanCount + statistics.infiniteCount +
                         (isFloat(value.type) ? statistics.unwrittenCount : 0);
    if (blind * 4 > value.elementCount())
      notes.push_back(fmt::format("In the reference, {} of the {} elements of {} are NaN, infinite "
                                  "or unwritten, which can hide a fault; --arg gives other inputs.",
                                  blind, value.elementCount(), name));
  }
  if (changesNothing)
    notes.emplace_back("On these inputs the reference changes none of its arguments, so agreement "
                       "proves little; --arg gives other inputs.");
  return notes;
}

} // namespace irscope::bisection
