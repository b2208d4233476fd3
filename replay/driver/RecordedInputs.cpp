#include "replay/driver/RecordedInputs.h"

#include "core/support/Plural.h"
#include "replay/bundle/Views.h"
#include "replay/driver/LaunchViews.h"
#include "replay/driver/Promises.h"

#include <set>

namespace irscope {
namespace {

/// Triton appends its global and its profile scratch memory to the arguments.
constexpr size_t scratchPointers = 2;

std::vector<std::byte> bytesOf(std::string_view text) {
  const std::span bytes = std::as_bytes(std::span(text));
  return {bytes.begin(), bytes.end()};
}

Result<void> checkFit(const Signature &signature, const RecordedLaunch &launch,
                      const std::vector<PassedValue> &passed) {
  const std::vector<Parameter> &parameters = signature.arguments;
  if (parameters.size() < passed.size() || parameters.size() > passed.size() + scratchPointers)
    return fail(ErrorKind::BadInput, "launch {} passes {}, and @{} takes {}", launch.number,
                countOf(passed.size(), "value"), signature.entry, parameters.size());
  for (size_t number = 0; number < parameters.size(); ++number) {
    const Parameter &parameter = parameters[number];
    const bool isPointer = number >= passed.size() || passed[number].isPointer();
    // Bare PTX shows no more of a parameter than its size.
    if (passedBytesOf(parameter) !=
            (isPointer ? sizeof(uint64_t) : passed[number].value.bytes.size()) ||
        (parameter.kind != ParameterKind::Scalar && parameter.kind != ParameterKind::Pointer))
      return fail(ErrorKind::BadInput, "launch {} does not fit argument {} of @{}, a {}",
                  launch.number, number, signature.entry, describeParameter(parameter));
    if (isPointer || parameter.kind != ParameterKind::Scalar)
      continue;
    if (const std::string broken = promiseBrokenBy(passed[number].value.bitsAt(0), parameter);
        !broken.empty())
      return fail(ErrorKind::BadInput, "launch {} does not fit argument {} of @{}, which is {}",
                  launch.number, number, signature.entry, broken);
  }
  return {};
}

bool viewsCover(const Storage &storage, std::span<const Array> arguments) {
  const std::vector<uint8_t> left =
      withoutViews(std::vector<uint8_t>(storage.byteCount, 1), storage, arguments);
  return std::ranges::count(left, 1) == 0;
}

/// A kernel that reaches past its tensor still stores the same type, and may round it.
ElementType restTypeOf(const Storage &storage, std::span<const Array> arguments) {
  const ElementType type =
      storage.views.empty() ? ElementType::U8 : arguments[storage.views[0].argument].type;
  const bool isUniform = std::ranges::all_of(storage.views, [&](const View &view) {
    return arguments[view.argument].type == type && view.byteOffset % sizeInBytes(type) == 0;
  });
  return isUniform && storage.byteCount % sizeInBytes(type) == 0 ? type : ElementType::U8;
}

class InputsBuilder {
public:
  InputsBuilder(const RecordedLaunch &launch, const BufferContents &contents, uint64_t seed)
      : contents_(contents), seed_(seed), inputs_{.floatsAreRandom = false, .grid = launch.grid} {
    for (const LaunchBuffer &buffer : launch.buffers)
      inputs_.storages.push_back({buffer.byteCount, buffer.misalignment});
  }

  void addNull() {
    inputs_.nullPointers.push_back(inputs_.values.size());
    inputs_.values.push_back({ElementType::I64, {}, std::vector<std::byte>(sizeof(uint64_t))});
  }

  void add(const PassedValue &passed, const Parameter &parameter) {
    const size_t number = inputs_.values.size();
    Array &value = inputs_.values.emplace_back(passed.value);
    if (!passed.view) {
      if (passed.isPointer() || parameter.kind == ParameterKind::Pointer)
        inputs_.nullPointers.push_back(number);
      return;
    }
    inputs_.storages[passed.buffer].views.push_back(*passed.view);
    if (!contents_[passed.buffer]) {
      value = makeArray(defaultRecipe(value.type, value.shape), seed_, number);
      madeUp_.push_back(number);
    }
  }

  Result<void> addGiven(const PassedValue &passed, Parameter parameter, const std::string &text) {
    const size_t number = inputs_.values.size();
    if (passed.view)
      parameter = {
          .kind = ParameterKind::Pointer, .type = passed.value.type, .name = parameter.name};
    std::optional<Array> value = TRY(givenValue(parameter, static_cast<int>(number), text, seed_));
    if (!value) {
      addNull();
      return {};
    }
    if (passed.view && value->shape == passed.value.shape)
      givenViews_.emplace_back(passed.buffer, *passed.view);
    else
      replaced_.insert(number);
    inputs_.values.push_back(std::move(*value));
    return {};
  }

  /// The given arguments that do not keep the launch's sizes and strides.
  const std::set<size_t> &replaced() const { return replaced_; }

  RecordedInputs finish() {
    for (size_t buffer = 0; buffer < contents_.size(); ++buffer)
      fill(buffer);
    return {std::move(inputs_), std::move(madeUp_)};
  }

private:
  void fill(size_t buffer) {
    Storage &storage = inputs_.storages[buffer];
    std::vector<std::byte> whole =
        bytesOf(contents_[buffer] ? std::string_view(*contents_[buffer]) : "");
    if (contents_[buffer])
      for (const View &view : storage.views) {
        Array &value = inputs_.values[view.argument];
        value.bytes = gatherView(view, value, whole);
      }
    // These come last, so that they show through the tensors that alias them.
    for (const auto &[itsBuffer, view] : givenViews_)
      if (itsBuffer == buffer)
        storage.views.push_back(view);
    if (storage.views.empty())
      storage = {};
    if (viewsCover(storage, inputs_.values))
      return;
    const ElementType type = restTypeOf(storage, inputs_.values);
    const std::vector shape{static_cast<int64_t>(storage.byteCount / sizeInBytes(type))};
    if (!contents_[buffer])
      whole = makeArray(defaultRecipe(type, shape), 0, buffer).bytes;
    storage.rest = {type, shape, withoutViews(std::move(whole), storage, inputs_.values)};
  }

  const BufferContents &contents_;
  const uint64_t seed_;
  Inputs inputs_;
  std::vector<size_t> madeUp_;
  std::set<size_t> replaced_;
  std::vector<std::pair<size_t, View>> givenViews_;
};

} // namespace

Result<RecordedInputs> recordedInputs(const Signature &signature, const RecordedLaunch &launch,
                                      const BufferContents &contents,
                                      const std::map<int, std::string> &given, uint64_t seed) {
  const std::vector<PassedValue> passed = TRY(passedValuesOf(launch));
  TRY(checkFit(signature, launch, passed));
  if (!std::ranges::equal(launch.buffers, contents, [](const LaunchBuffer &buffer, auto &bytes) {
        return !bytes || bytes->size() == buffer.byteCount;
      }))
    return fail(ErrorKind::BadInput,
                "the tensors of launch {} do not have the sizes that it states", launch.number);
  InputsBuilder builder(launch, contents, seed);
  ArgumentLinks links;
  for (size_t number = 0; number < signature.arguments.size(); ++number) {
    const auto text = given.find(static_cast<int>(number));
    if (const std::optional<ArgumentLink> link = parseLink(
            text != given.end() ? text->second : signature.arguments[number].suggestedValue);
        link && (text != given.end() || links.contains(link->argument) ||
                 builder.replaced().contains(link->argument)))
      links[number] = *link;
    if (number >= passed.size())
      builder.addNull();
    else if (text != given.end() && !links.contains(number))
      TRY(builder.addGiven(passed[number], signature.arguments[number], text->second));
    else
      builder.add(passed[number], signature.arguments[number]);
  }
  RecordedInputs recorded = builder.finish();
  TRY(followLinks(signature, links, recorded.inputs.values));
  return recorded;
}

std::vector<Output> outputsWith(const Inputs &inputs, const BufferContents &contents) {
  Outcome outcome;
  outcome.arguments.resize(inputs.values.size());
  for (const Storage &storage : inputs.storages) {
    std::vector<std::byte> whole = bytesOf(*contents[outcome.rests.size()]);
    for (const View &view : storage.views) {
      const Array &before = inputs.values[view.argument];
      outcome.arguments[view.argument] = {before.type, before.shape,
                                          gatherView(view, before, whole)};
    }
    if (std::optional<Array> &rest = outcome.rests.emplace_back(storage.rest))
      rest->bytes = withoutViews(std::move(whole), storage, inputs.values);
  }
  return takeOutputs(outcome);
}

RunControl openSizesOf(const Bundle &bundle, const RecordedLaunch &launch) {
  RunControl control;
  if (bundle.openLaunch.blockRank > 0)
    control.block = launch.block;
  if (bundle.openLaunch.sharedBytes)
    control.sharedBytes = launch.sharedBytes;
  return control;
}

Result<Job> recordedJob(Bundle bundle, const RecordedLaunch &launch,
                        std::span<const std::string> buffers) {
  RecordedInputs recorded =
      TRY(recordedInputs(bundle.signature, launch, {buffers.begin(), buffers.end()}));
  const RunControl control = openSizesOf(bundle, launch);
  return jobOf(std::move(bundle), std::move(recorded.inputs), control);
}

Result<std::vector<std::string>> buffersAfter(const Job &job, const Outcome &outcome) {
  if (outcome.error)
    return tl::unexpected(*outcome.error);
  const auto isLike = [](const std::optional<Array> &after, const Array &before) {
    return after && after->type == before.type && after->shape == before.shape;
  };
  const auto misfit = fail(ErrorKind::Environment, "the outputs are not those of the launch");
  if (outcome.arguments.size() != job.arguments.size() ||
      outcome.rests.size() != job.storages.size())
    return misfit;
  std::vector<std::string> buffers;
  for (const Storage &before : job.storages) {
    const Storage after{before.byteCount, 0, before.views, outcome.rests[buffers.size()]};
    if (before.rest ? !isLike(after.rest, *before.rest) : after.rest.has_value())
      return misfit;
    std::vector<Array> values(job.arguments.size());
    for (const View &view : before.views) {
      if (!isLike(outcome.arguments[view.argument], job.arguments[view.argument]))
        return misfit;
      values[view.argument] = *outcome.arguments[view.argument];
    }
    const std::vector<std::byte> bytes = contentsOf(after, values);
    buffers.emplace_back(reinterpret_cast<const char *>(bytes.data()), bytes.size());
  }
  return buffers;
}

} // namespace irscope
