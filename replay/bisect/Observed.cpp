#include "replay/bisect/Observed.h"

#include "replay/bundle/ExportedGlobals.h"
#include "replay/bundle/Summary.h"
#include "replay/driver/UndefinedBits.h"

#include <algorithm>
#include <cmath>

namespace irscope::bisection {

const Array *Observed::outputNamed(std::string_view name) const {
  const auto found = std::ranges::find(outputs, name, &Output::name);
  return found == outputs.end() ? nullptr : &found->value;
}

bool Observed::hasOutputsOf(const Observed &other) const {
  return printed == other.printed && std::ranges::all_of(other.outputs, [&](const Output &output) {
           const Array *own = outputNamed(output.name);
           return own == nullptr || *own == output.value;
         });
}

Result<Observed> observe(const Job &job, Outcome &outcome) {
  const Bundle &bundle = job.bundle;
  RunArrays arrays = takeArrays(outcome, TRY(globalsOf(bundle)));
  std::vector<Output> initialValues = std::move(arrays.initialGlobals);
  for (size_t number = 0; number < job.storages.size(); ++number)
    if (const std::optional<Array> &rest = job.storages[number].rest)
      initialValues.push_back({restName(number), *rest});
  ignoreNanPayloads(arrays.outputs, outcome.undefined);
  return Observed{.outputs = std::move(arrays.outputs),
                  .printed = std::move(outcome.printed),
                  .usesTf32 = kernelsMention(bundle, {".tf32", "::tf32"}),
                  .initialValues = std::move(initialValues),
                  .undefined = std::move(outcome.undefined)};
}

const Array *initialValueOf(std::string_view output, const Observed &run,
                            const std::vector<Array> &inputs) {
  for (size_t i = 0; i < inputs.size(); ++i)
    if (output == argumentName(i))
      return &inputs[i];
  const auto global = std::ranges::find(run.initialValues, output, &Output::name);
  return global != run.initialValues.end() ? &global->value : nullptr;
}

Written writtenBy(const Observed &run, const std::vector<Array> &inputs) {
  Written found;
  double allWritten = run.printed.empty() ? 0 : 1;
  double allNans = 0;
  for (const auto &[name, value] : run.outputs) {
    const Array *initial = initialValueOf(name, run, inputs);
    const bool hasInitial = initial != nullptr && initial->bytes.size() == value.bytes.size();
    const UndefinedOutput *undefined = undefinedPartOf(run.undefined, name);
    double written = 0;
    double nans = 0;
    for (size_t i = 0, count = value.elementCount(); i < count; ++i) {
      if ((isFloat(value.type) && isUnwritten(value, i)) ||
          (hasInitial && initial->bitsAt(i) == value.bitsAt(i)) ||
          (undefined != nullptr && isUndefinedAt(*undefined, i, sizeInBytes(value.type)) &&
           isUnwritten(value, i)))
        continue;
      ++written;
      nans += !std::isfinite(value.at(i));
    }
    found.greatestNanShare = std::max(found.greatestNanShare, nans / std::max(written, 1.0));
    allWritten += written;
    allNans += nans;
  }
  found.anything = allWritten > 0;
  found.nanShare = allNans / std::max(allWritten, 1.0);
  return found;
}

} // namespace irscope::bisection
