#include "replay/bisect/OutputOracle.h"

#include "replay/bundle/ExportedGlobals.h"
#include "replay/driver/UndefinedBits.h"

#include <algorithm>
#include <cmath>

namespace irscope::bisection {
namespace {

/// Another order of summing errs a few times more than a nudge of the terms shows.
constexpr double noiseMargin = 4;
/// Nudges of the inputs that outweigh what another order of summing loses, and what tf32 does.
constexpr uint64_t sumUlps = 16;
constexpr uint64_t tf32Ulps = 8192;

bool isNearTolerance(const Comparison &comparison) {
  return comparison.agreement == Agreement::Different &&
         comparison.printed.agreement != Agreement::Different &&
         std::ranges::all_of(comparison.outputs, [](const OutputComparison &output) {
           return output.arrays.agreement != Agreement::Different || output.arrays.nearTolerance;
         });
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

OutputOracle::OutputOracle(Observed reference, const Inputs &inputs, const Tolerance &tolerance,
                           Rerun rerun, int rerunCount)
    : reference_(std::move(reference)), inputs_(inputs), tolerance_(tolerance),
      rerun_(std::move(rerun)), rerunCount_(rerunCount) {
  fillUndefined(reference_.outputs, reference_.undefined);
}

Result<void> OutputOracle::expect(const std::vector<Output> &values) {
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

Result<void> OutputOracle::oracle(Observed actual, const Rerun &rerun, RunResult &result,
                                  const ExcuseSearch &search) {
  fillUndefined(actual.outputs, reference_.undefined);
  result.differences = TRY(compareDefined(expected_ ? *expected_ : reference_, actual));
  if (result.differences.agreement == Agreement::Different && !tolerance_.isSet() && !expected_ &&
      !isNearTolerance(result.differences) && TRY(isIllConditioned(actual, rerun))) {
    allowedSpread_ = true;
    result.differences = {.agreement = Agreement::Close};
  }
  if (result.differences.agreement == Agreement::Different &&
      TRY(expected_ ? isExcused({expected_->outputs, actual.printed}, true, actual, search)
                    : isExcused(reference_, false, actual, search)))
    result.differences = {.agreement = Agreement::Close};
  result.status =
      result.differences.agreement == Agreement::Different ? StageStatus::Differs : StageStatus::Ok;
  // The only outputs were globals, and this stage shows none of them.
  if (!result.differences.agreement && !reference_.outputs.empty())
    result.status = StageStatus::Unsupported;
  result.reason = result.differences.reason;
  result.nearTolerance = !tolerance_.isSet() && isNearTolerance(result.differences);
  result.otherChange = expected_ ? otherChangeIn(actual) : "";
  result.deviation = result.status == StageStatus::Ok ? deviationOf(actual) : std::nullopt;
  return {};
}

std::optional<Deviation> OutputOracle::deviationOf(const Observed &actual) const {
  Deviation found;
  for (const auto &[name, wanted] : reference_.outputs) {
    const auto other = std::ranges::find(actual.outputs, name, &Output::name);
    if (!isCompared(name) || other == actual.outputs.end())
      continue;
    const Array &value = other->value;
    if (!isFloat(wanted.type) || wanted == value || wanted.type != value.type ||
        wanted.shape != value.shape)
      continue;
    found.elementCount += wanted.elementCount();
    for (size_t i = 0, count = wanted.elementCount(); i < count; ++i)
      found.changedCount += wanted.bitsAt(i) != value.bitsAt(i) && !std::isnan(wanted.at(i));
    const ArrayComparison exact =
        compareArrays(wanted, value, {.tolerance = {.ulps = 0}, .ignoresUnwritten = true});
    found.largestError = std::max(found.largestError, exact.largestError);
    found.largestRelativeError =
        std::max(found.largestRelativeError, exact.largestRelativeError.value_or(0));
    found.largestUlps = std::max(found.largestUlps, exact.largestUlps.value_or(0));
  }
  if (found.changedCount > 0)
    return found;
  return expected_ || actual.printed == reference_.printed ? std::nullopt
                                                           : std::optional(Deviation());
}

std::string OutputOracle::otherChangeIn(const Observed &actual) const {
  const Comparison comparison = compareWith(reference_, actual, actual.usesTf32, {});
  for (const auto &[name, arrays] : comparison.outputs)
    if (!isCompared(name) && arrays.agreement == Agreement::Different && !arrays.nearTolerance)
      return name + arrays.description;
  return comparison.printed.description;
}

bool OutputOracle::isCompared(const std::string &output) const {
  return !expected_ || std::ranges::count(expected_->outputs, output, &Output::name) > 0;
}

Result<Comparison> OutputOracle::compare(Observed expected, Observed actual) {
  fillUndefined(expected.outputs, reference_.undefined);
  fillUndefined(actual.outputs, reference_.undefined);
  return compareDefined(expected, actual);
}

Result<OutsideMatch> OutputOracle::match(const std::vector<Output> &values, Observed actual,
                                         const ExcuseSearch &search) {
  using enum OutsideMatch::Kind;
  Observed outside{.outputs = values, .printed = actual.printed};
  fillUndefined(outside.outputs, reference_.undefined);
  fillUndefined(actual.outputs, reference_.undefined);
  const Comparison comparison = TRY(compareDefined(outside, actual));
  if (comparison.agreement != Agreement::Different)
    return OutsideMatch{comparison.agreement ? Matches : Unknown};
  if (TRY(isExcused(outside, true, actual, search)))
    return OutsideMatch{Matches};
  if (isNearTolerance(comparison))
    return OutsideMatch{Unclear, comparison.reason};
  const uint64_t ulps = actual.usesTf32 ? tf32Ulps : sumUlps;
  const Spread spread = TRY(spreads_.get({ulps}, [&] { return measureSpread(ulps); }));
  const Comparison left = compareWith(outside, spread.excuse(outside, actual), actual.usesTf32, {});
  return OutsideMatch{left.agreement == Agreement::Different && !isNearTolerance(left) ? Misses
                                                                                       : Unclear,
                      comparison.reason};
}

Result<bool> OutputOracle::isExcused(const Observed &wanted, bool isOutside, const Observed &actual,
                                     const ExcuseSearch &search) {
  if (!search || tolerance_.isSet())
    return false;
  const Excuse excuse = TRY(search(wanted, isOutside, actual));
  if (excuse != Excuse::None)
    (excuse == Excuse::TensorCores ? allowedTensorCores_ : allowedApproximations_) = true;
  return excuse != Excuse::None;
}

Result<Comparison> OutputOracle::compareDefined(const Observed &expected, const Observed &actual) {
  Comparison comparison = compareWith(expected, actual, false, {});
  if (tolerance_.isSet() || comparison.agreement != Agreement::Different)
    return comparison;
  const bool tf32 = expected.usesTf32 || actual.usesTf32;
  if (tf32) {
    comparison = compareWith(expected, actual, true, {});
    if (comparison.agreement != Agreement::Different)
      allowedTf32_ = true;
  }
  if (!isNearTolerance(comparison))
    return comparison;
  std::call_once(noiseMeasured_, [&] { noise_ = measureNoise(); });
  Comparison lenient = compareWith(expected, actual, tf32, TRY(noise_));
  if (lenient.agreement == Agreement::Different)
    return comparison;
  allowedNoise_ = true;
  return lenient;
}

Comparison OutputOracle::compareWith(const Observed &expected, const Observed &actual,
                                     bool allowsTf32,
                                     const std::map<std::string, double> &noise) const {
  // Expected values say nothing of printed text.
  const bool comparesText = !expected_ || &expected != &*expected_;
  return compareOutputs({expected.outputs, expected.printed, expected.printsInOrder},
                        {actual.outputs, comparesText ? std::string_view(actual.printed) : ""},
                        [&](const std::string &name) {
                          return CompareOptions{
                              .tolerance = tolerance_,
                              .allowsTf32 = allowsTf32,
                              .sumType = reference_.rules.sumType,
                              .noise = noise.contains(name) ? noise.at(name) : 0,
                              .ignoresUnwritten = true,
                              .signedZeros = expected.rules.isStrict && !expected_,
                              .initial = initialValueOf(name, reference_, inputs_.values)};
                        });
}

/// How far each output moves when the inputs, or the sums, move by their last bit.
Result<std::map<std::string, double>> OutputOracle::measureNoise() {
  std::map<std::string, double> noise;
  const auto add = [&](std::optional<Observed> moved) {
    if (!moved)
      return;
    fillUndefined(moved->outputs, reference_.undefined);
    for (const auto &[name, arrays] : compareWith(reference_, *moved, false, {}).outputs)
      noise[name] = std::max(noise[name], noiseMargin * arrays.largestError);
  };
  for (int round = 0; round < rerunCount_; ++round) {
    if (std::ranges::any_of(inputs_.values, isFloat, &Array::type))
      add(TRY(rerun_(nudged(inputs_.values, round, 1))));
    if (sumRerun_)
      add(TRY(sumRerun_(round + 1)));
  }
  return noise;
}

Result<Spread> OutputOracle::measureSpread(uint64_t ulps) {
  Spread spread;
  for (int round = 0; round < 3 * rerunCount_; ++round)
    if (std::optional<Observed> moved = TRY(rerun_(nudged(inputs_.values, round, ulps)))) {
      fillUndefined(moved->outputs, reference_.undefined);
      spread.add(reference_, *moved);
    }
  return spread;
}

Result<bool> OutputOracle::roundsDifferently(const Rerun &rerun) {
  for (int round = 0; round < 3 * rerunCount_; ++round) {
    const std::vector<Array> values = withRandomFloats(inputs_.values, round);
    std::optional<Observed> earlier = TRY(rerun_(values));
    std::optional<Observed> later = TRY(rerun(values));
    if (!earlier || !later)
      continue;
    fillUndefined(earlier->outputs, reference_.undefined);
    fillUndefined(later->outputs, reference_.undefined);
    if (later->hasOutputsOf(*earlier))
      continue;
    const Comparison between = compareWith(*earlier, *later, later->usesTf32, {});
    return between.agreement != Agreement::Different || isNearTolerance(between);
  }
  return false;
}

/// An approximation of `exp` or the like converts its argument to an integer, which for a NaN is
/// poison. That it spoils the NaN which is due is no fault worth naming.
Result<const UndefinedOutput *>
OutputOracle::newlyUndefined(std::span<const UndefinedOutput> earlier,
                             std::span<const UndefinedOutput> later, const Rerun &rerun) {
  if (const UndefinedOutput *number =
          findNewlyUndefined(reference_.outputs, earlier, later, /*withNans=*/false))
    return number;
  const UndefinedOutput *nan =
      findNewlyUndefined(reference_.outputs, earlier, later, /*withNans=*/true);
  return nan != nullptr && !TRY(roundsDifferently(rerun)) ? nan : nullptr;
}

/// Whether all that differs is as sensitive to the inputs' last bits, as a sum that cancels is. So
/// is a comparison of equal values, which `>` for `>=` gets wrong; among chosen floats, the stage
/// must therefore be seen to round in another way.
Result<bool> OutputOracle::isIllConditioned(const Observed &actual, const Rerun &rerun) {
  if (std::ranges::none_of(inputs_.values, isFloat, &Array::type))
    return false;
  // The user may well have chosen floats that show a new order, which these rules forbid or permit.
  if (inputs_.floatsAreGiven && (reference_.rules.isStrict || reference_.rules.hasFastMath))
    return false;
  const uint64_t ulps = actual.usesTf32 || reference_.usesTf32 ? tf32Ulps : sumUlps;
  const Spread spread = TRY(spreads_.get({ulps}, [&] { return measureSpread(ulps); }));
  if (spread.isEmpty() ||
      TRY(compareDefined(reference_, spread.excuse(reference_, actual))).agreement ==
          Agreement::Different)
    return false;
  return inputs_.floatsAreRandom ? true : roundsDifferently(rerun);
}

Caveats OutputOracle::caveats() const {
  Caveats caveats;
  if (allowedTf32_)
    caveats.push_back({CaveatKind::Rounding,
                       "Some stages multiply in tf32, and were allowed its rounding; --rtol sets a "
                       "tolerance of your own."});
  if (const ElementType type = reference_.rules.sumType;
      type != ElementType::F64 && !tolerance_.isSet())
    caveats.push_back(
        {CaveatKind::Rounding,
         fmt::format("The kernel may sum in {}, so each output was allowed that type's rounding; "
                     "--rtol sets a tolerance of your own.",
                     nameOf(type))});
  if (allowedTensorCores_)
    caveats.push_back(
        {CaveatKind::Rounding,
         "Some stages differ by more than the usual rounding, but agree once their "
         "matrix products are summed exactly, and not as tensor cores do; --rtol sets "
         "a tolerance of your own."});
  if (allowedApproximations_)
    caveats.push_back({CaveatKind::Rounding,
                       "Some stages differ by more than the usual rounding, but by no more than "
                       "the error bounds of their approximate instructions explain; --rtol sets a "
                       "tolerance of your own."});
  if (allowedNoise_)
    caveats.push_back({CaveatKind::Rounding,
                       "Some stages differ by more than the default tolerance, but changing the "
                       "inputs or sums by one ULP moves the results about as much, so the "
                       "difference was accepted; --rtol sets your own tolerance."});
  if (allowedSpread_)
    caveats.push_back(
        {CaveatKind::Rounding,
         "Some stages differ widely, but only in ill-conditioned elements, which a tiny change of "
         "the inputs also moves widely; --rtol sets your own tolerance."});
  for (const UndefinedOutput &output : reference_.undefined)
    caveats.push_back({CaveatKind::Undefined,
                       fmt::format("In the reference, {}; the undefined bits were not compared.",
                                   describe(output))});
  for (const auto &[name, value] : reference_.outputs) {
    const Array *initial = initialValueOf(name, reference_, inputs_.values);
    if (isGlobalOutput(name) && initial != nullptr && *initial == value)
      continue;
    const ArrayStatistics statistics = measure(value);
    const size_t blind = statistics.nanCount + statistics.infiniteCount +
                         (isFloat(value.type) ? statistics.unwrittenCount : 0);
    if (blind * 4 > value.elementCount())
      caveats.push_back(
          {CaveatKind::WeakInputs,
           fmt::format("In the reference, {} of the {} elements of {} are NaN, infinite "
                       "or unwritten, which can hide a fault; --arg gives other inputs.",
                       blind, value.elementCount(), name)});
  }
  return caveats;
}

} // namespace irscope::bisection
