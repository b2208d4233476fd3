#include "replay/bisect/inputs/InputSpace.h"

#include "replay/bisect/EntryCode.h"
#include "replay/driver/LaunchChoice.h"
#include "replay/driver/Promises.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

/// The least that every GPU gives a block.
constexpr uint32_t guessedSharedBytes = 48 << 10;

bool isRandom(const std::string &value) {
  const Result<ArrayRecipe> recipe = parseRecipe(value);
  return recipe ? recipe->isRandom()
                : !value.starts_with('@') && value.find("..") != std::string::npos;
}

/// The IR may suggest the shape of an array and leave its values open.
bool isStated(const Parameter &parameter) {
  return !parameter.suggestedValue.empty() &&
         (parameter.kind == ParameterKind::Scalar ||
          parameter.suggestedValue.find('=') != std::string::npos);
}

std::string spell(const ArrayRecipe &recipe, const Parameter &parameter) {
  return parameter.kind == ParameterKind::Scalar ? formatValues(recipe) : formatRecipe(recipe);
}

Dim3 sizesOfRank(uint32_t rank, uint32_t size) {
  return {size, rank > 1 ? size : 1, rank > 2 ? size : 1};
}

} // namespace

Result<InputSpace> InputSpace::of(const Signature &signature, const GivenArguments &given,
                                  uint64_t seed) {
  InputSpace space;
  space.signature_ = &signature;
  space.given_ = TRY(numberArguments(signature, given));
  space.seed_ = seed;
  for (size_t number = 0; number < signature.arguments.size(); ++number) {
    const Parameter &parameter = signature.arguments[number];
    if (const auto found = space.given_.find(static_cast<int>(number)); found != space.given_.end())
      space.keepsSeed_ |= isRandom(found->second);
    else if (const std::optional<ArrayRecipe> recipe = inferredRecipe(signature, number);
             recipe ? !isStated(parameter) : parameter.suggestedValue.empty())
      space.inferred_[number] = recipe;
    else
      space.keepsSeed_ |= isRandom(parameter.suggestedValue);
  }
  std::map<int, std::string> all = space.given_;
  for (const auto &[number, recipe] : space.guess(1).recipes)
    if (!space.inferred_.at(number))
      all[static_cast<int>(number)] = spell(recipe, signature.arguments[number]);
  space.fixed_ = TRY(makeInputs(signature, all, seed));
  for (const auto &[number, recipe] : space.inferred_)
    space.fixed_.values[number] = {};
  return space;
}

Result<InputSpace> InputSpace::of(const Signature &signature, const GivenArguments &given,
                                  const ReplayRequest &request, const Trace &trace,
                                  const RecordedLaunch &launch) {
  auto [inputs, madeUp] = TRY(readInputs(trace, launch, signature, given, request));
  InputSpace space;
  space.launch_ = &launch;
  space.signature_ = &signature;
  space.given_ = TRY(numberArguments(signature, given));
  space.seed_ = request.seed;
  for (const auto &[number, value] : space.given_)
    space.keepsSeed_ |= isRandom(value);
  for (const Storage &storage : inputs.storages)
    for (const View &view : storage.views) {
      const Array &value = inputs.values[view.argument];
      if (value.bytes.empty() || space.given_.contains(static_cast<int>(view.argument)))
        continue;
      space.inferred_[view.argument] = defaultRecipe(value.type, value.shape);
      if (std::ranges::count(madeUp, view.argument) == 0)
        space.real_.insert(view.argument);
    }
  space.fixed_ = std::move(inputs);
  return space;
}

TestInput InputSpace::withRandom(TestInput input, size_t number) const {
  input.recipes.try_emplace(number, *inferred_.at(number));
  return input;
}

TestInput InputSpace::withRandomFloats(TestInput input) const {
  for (const size_t number : real_)
    if (isFloat(inferred_.at(number)->type))
      input = withRandom(std::move(input), number);
  return input;
}

bool InputSpace::needsOption(size_t number, const ArrayRecipe &recipe) const {
  const std::optional<ArrayRecipe> &inferred = inferred_.at(number);
  return !inferred || real_.contains(number) ||
         spell(recipe, parameter(number)) != spell(*inferred, parameter(number));
}

void InputSpace::fitTo(const Bundle &reference) {
  if (launch_ != nullptr)
    return;
  openLaunch_ = reference.openLaunch;
  mayNarrowIndices_ =
      !reference.modules.empty() &&
      std::ranges::any_of(signature_->arguments, [](const Parameter &each) {
        return each.kind == ParameterKind::Tensor || each.kind == ParameterKind::Buffer;
      });
}

bool InputSpace::lacksValues() const {
  return std::ranges::any_of(inferred_, [](const auto &each) { return !each.second; });
}

TestInput InputSpace::guess(int64_t size) const {
  TestInput input{.seed = seed_, .launch = {.grid = fixed_.grid}};
  for (const auto &[number, inferred] : inferred_) {
    if (real_.contains(number))
      continue;
    const Parameter &wanted = parameter(number);
    ArrayRecipe &recipe = input.recipes[number];
    if (inferred) {
      recipe = *inferred;
    } else if (wanted.kind == ParameterKind::Scalar) {
      recipe = scalar(number, size);
    } else if (wanted.kind == ParameterKind::Pointer) {
      const ElementType type = wanted.type.value_or(wanted.accessedType.value_or(ElementType::I32));
      recipe = defaultRecipe(type, wanted.shape.empty()
                                       ? std::vector{lengthFor(number, type, 1)}
                                       : fitShape(number, std::vector(wanted.shape.size(), size)));
    } else {
      recipe = defaultRecipe(*wanted.type, wanted.shape);
      std::ranges::replace(recipe.shape, dynamicSize, size);
    }
  }
  if (openLaunch_.gridRank > 0)
    input.launch.grid = sizesOfRank(openLaunch_.gridRank, 2);
  if (openLaunch_.blockRank > 0)
    input.launch.block = sizesOfRank(openLaunch_.blockRank, openLaunch_.blockRank == 1   ? 64
                                                            : openLaunch_.blockRank == 2 ? 16
                                                                                         : 4);
  if (openLaunch_.sharedBytes)
    input.launch.sharedBytes = guessedSharedBytes;
  return input;
}

std::vector<size_t> InputSpace::dynamicDimensionsOf(size_t number) const {
  std::vector<size_t> dimensions;
  for (size_t i = 0; !inferred_.at(number) && i < parameter(number).shape.size(); ++i)
    if (parameter(number).shape[i] == dynamicSize)
      dimensions.push_back(i);
  return dimensions;
}

ArrayRecipe InputSpace::scalar(size_t number, uint64_t bits) const {
  const Parameter &wanted = parameter(number);
  const ArrayRecipe recipe{*wanted.type};
  const uint64_t mask = maskOf(recipe.type);
  if (isFloat(recipe.type))
    return filledWith(recipe, {bits});
  // Products of two must fit as well.
  if (mayNarrowIndices_ && recipe.type == ElementType::I64)
    bits = static_cast<uint64_t>(static_cast<int16_t>(bits));
  const uint64_t step = std::max<uint64_t>(wanted.multipleOf, 1);
  const uint64_t span = (wanted.greatest - wanted.least) & mask;
  const uint64_t inRange = wanted.least + (span == UINT64_MAX ? bits : bits % (span + 1));
  for (const uint64_t near : {bits + step - 1, bits, inRange + step - 1, inRange})
    if (const uint64_t value = (near & mask) / step * step; promiseBrokenBy(value, wanted).empty())
      return filledWith(recipe, {value});
  return filledWith(recipe, {parseElement(plainestValueFor(wanted), recipe.type).value_or(0)});
}

std::vector<int64_t> InputSpace::fitShape(size_t number, std::vector<int64_t> shape) const {
  const Parameter &wanted = parameter(number);
  if (wanted.kind != ParameterKind::Pointer)
    return shape;
  for (int64_t &size : shape)
    size = std::clamp<int64_t>(size, 1, INT32_MAX);
  const auto step = static_cast<int64_t>(std::clamp<uint64_t>(wanted.multipleOf, 1, INT32_MAX));
  shape.back() = (shape.back() + step - 1) / step * step;
  return shape;
}

int64_t InputSpace::lengthFor(size_t number, ElementType type, uint64_t bytes) const {
  const uint64_t needed =
      std::clamp<uint64_t>(std::max(bytes, parameter(number).dereferenceableBytes), 1, INT64_MAX);
  return static_cast<int64_t>(((needed - 1) / sizeInBytes(type)) + 1);
}

Inputs InputSpace::make(const TestInput &input) const {
  Inputs inputs = fixed_;
  for (const auto &[number, recipe] : input.recipes) {
    inputs.values[number] = makeArray(recipe, input.seed, number);
    inputs.floatsAreRandom &=
        !isFloat(recipe.type) || (recipe.isRandom() && recipe.exceptions.empty());
  }
  // Each link has held for a guess, and fitShape() keeps the promises.
  (void)followLinks(*signature_, inputs.links, inputs.values);
  // Where tensors overlap, a replay lets those of its options win.
  for (Storage &storage : inputs.storages)
    std::ranges::sort(storage.views, {}, [&](const View &view) {
      const auto recipe = input.recipes.find(view.argument);
      return std::pair(recipe != input.recipes.end()
                           ? needsOption(view.argument, recipe->second)
                           : given_.contains(static_cast<int>(view.argument)),
                       view.argument);
    });
  return inputs;
}

ReplayInput InputSpace::describe(const TestInput &input) const {
  std::map<int, std::string> values = given_;
  bool isSeeded = keepsSeed_;
  for (const auto &[number, recipe] : input.recipes) {
    if (needsOption(number, recipe))
      values[static_cast<int>(number)] = spell(recipe, parameter(number));
    isSeeded |= recipe.isRandom();
  }
  ReplayInput described{.seed = isSeeded ? input.seed : 0, .launch = input.launch};
  if (launch_ != nullptr) {
    described.launch = {};
    described.recordedLaunch = launch_->number;
  }
  for (auto &[number, value] : values)
    described.arguments.push_back({number, parameter(number).name, std::move(value)});
  return described;
}

std::string InputSpace::keyOf(const TestInput &input) const {
  const ReplayInput described = describe(input);
  std::string key =
      fmt::format("{} {} {}", described.seed, formatDim3(input.launch.grid.value_or(Dim3())),
                  formatDim3(input.launch.block.value_or(Dim3())));
  for (const ReplayInput::Argument &argument : described.arguments)
    key += fmt::format(" {}={}", argument.number, argument.value);
  return key;
}

Result<void> InputSpace::requireNoGuesses() const {
  const std::string values =
      lacksValues() ? makeInputs(*signature_, given_, seed_).error().message : "";
  const Result<RunControl> launch =
      withLaunch({}, {.signature = *signature_, .openLaunch = openLaunch_}, {});
  if (launch && !lacksValues())
    return {};
  return fail(ErrorKind::BadInput, "{}{}{}", launch ? "" : launch.error().message,
              launch || !lacksValues() ? "" : "; and ", values);
}

uint64_t maskOf(ElementType type) {
  return type == ElementType::I1 ? 1 : UINT64_MAX >> (64 - (8 * sizeInBytes(type)));
}

int64_t integerOf(const ArrayRecipe &scalar) {
  const uint64_t bits = makeArray(scalar, 0, 0).bitsAt(0);
  const size_t spareBits = isSigned(scalar.type) ? 64 - (8 * sizeInBytes(scalar.type)) : 0;
  return static_cast<int64_t>(bits << spareBits) >> spareBits;
}

ArrayRecipe filledWith(const ArrayRecipe &recipe, ElementList bits) {
  for (uint64_t &each : bits)
    each &= maskOf(recipe.type);
  return {recipe.type, recipe.shape, std::move(bits)};
}

} // namespace irscope::bisection
