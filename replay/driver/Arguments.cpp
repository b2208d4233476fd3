#include "replay/driver/Arguments.h"

#include "core/support/Plural.h"
#include "replay/bundle/Npy.h"
#include "replay/bundle/Numbers.h"
#include "replay/bundle/Outputs.h"
#include "replay/driver/Promises.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>

namespace irscope {
namespace {

/// Nothing is generated until every argument has been checked, so that a refusal is quick.
using Source = std::variant<Array, ArrayRecipe>;

/// An `--arg` value that would suit the parameter.
std::string exampleFor(const Parameter &parameter) {
  if (parameter.kind == ParameterKind::Scalar)
    return plainestValueFor(parameter);
  const ElementType type =
      parameter.type.value_or(parameter.accessedType.value_or(ElementType::F32));
  if (parameter.kind == ParameterKind::Pointer && parameter.shape.empty()) {
    const uint64_t promised = (parameter.dereferenceableBytes / sizeInBytes(type)) + 1;
    return formatShape({static_cast<int64_t>(std::max<uint64_t>(promised, 1024))}, type);
  }
  std::vector<int64_t> shape = parameter.shape;
  std::replace(shape.begin(), shape.end(), dynamicSize, int64_t{64});
  return formatShape(shape, type);
}

std::string label(const Parameter &parameter, int number) {
  std::vector<std::string> facts{parameter.name, parameter.role, describeParameter(parameter)};
  std::erase(facts, "");
  return fmt::format("argument {} ({})", number, fmt::join(facts, ", "));
}

/// MLIR's integers have no sign, so one of the same width will do.
bool isInterchangeable(ElementType a, ElementType b) {
  const auto isInteger = [](ElementType type) { return !isFloat(type) && type != ElementType::I1; };
  return a == b || (isInteger(a) && isInteger(b) && sizeInBytes(a) == sizeInBytes(b));
}

/// Checks an Array or an ArrayRecipe against the parameter, and gives it the parameter's type.
Result<Source> fit(auto value, const Parameter &parameter) {
  const auto sizeFits = [](int64_t wanted, int64_t size) {
    return wanted == dynamicSize || wanted == size;
  };
  const bool shapeFits = parameter.kind == ParameterKind::Pointer ||
                         std::equal(parameter.shape.begin(), parameter.shape.end(),
                                    value.shape.begin(), value.shape.end(), sizeFits);
  // NumPy has no 8-bit floats, so their bits come as bytes.
  const bool holdsBits = parameter.kind == ParameterKind::Pointer && parameter.type &&
                         isFloat(*parameter.type) && sizeInBytes(*parameter.type) == 1 &&
                         isInterchangeable(value.type, ElementType::U8);
  const ElementType type = holdsBits ? value.type : parameter.type.value_or(value.type);
  if (!shapeFits || !isInterchangeable(type, value.type))
    return fail(ErrorKind::BadInput, "{} has the wrong {}; {} would fit",
                formatShape(value.shape, value.type), shapeFits ? "element type" : "shape",
                shapeFits ? formatShape(value.shape, type) : exampleFor(parameter));
  value.type = type;
  return value;
}

Array narrowed(const Array &floats, ElementType type) {
  Array narrow{type, floats.shape, std::vector<std::byte>(*byteCount(floats.shape, type))};
  for (size_t i = 0, count = floats.elementCount(); i < count; ++i)
    narrow.setBits(i, floatBits(type, floats.at(i)));
  return narrow;
}

Result<Source> loadFile(const std::string &path, const Parameter &parameter) {
  Array array = TRY(loadArray(path));
  if (parameter.type && !numpyHas(*parameter.type) && array.type == ElementType::F32)
    array = narrowed(array, *parameter.type);
  return fit(std::move(array), parameter);
}

/// Every spelling but `@FILE`.
Result<Source> parseValue(std::string_view text, const Parameter &parameter) {
  Result<ArrayRecipe> recipe = parseRecipe(text);
  if (recipe)
    return fit(std::move(*recipe), parameter);
  if (parameter.kind == ParameterKind::Scalar && text.find('=') == std::string_view::npos)
    return TRY(parseScalarRecipe(text, *parameter.type));
  if (text.find_first_of("x=") == std::string_view::npos)
    return fail(ErrorKind::BadInput, "an array is spelled {0}, {0}=0..9, {0}=0 or @FILE.npy",
                exampleFor(parameter));
  return tl::unexpected(std::move(recipe.error()));
}

bool isIntegerScalar(const Parameter &parameter) {
  return parameter.kind == ParameterKind::Scalar && !isFloat(*parameter.type);
}

bool hasUnknownShape(const Parameter &parameter) {
  return parameter.kind == ParameterKind::Pointer ||
         std::count(parameter.shape.begin(), parameter.shape.end(), dynamicSize) > 0;
}

/// Beside raw pointers, integers are mostly their sizes and strides, and a guess would fault.
bool needsValue(const Signature &signature, const Parameter &parameter) {
  return parameter.suggestedValue.empty() &&
         (hasUnknownShape(parameter) ||
          (isIntegerScalar(parameter) &&
           std::ranges::count(signature.arguments, ParameterKind::Pointer, &Parameter::kind) > 0));
}

tl::unexpected<Error> noSuchNumber(const Signature &signature, int number, std::string_view value) {
  return fail(ErrorKind::BadInput, "--arg {}={}: @{} takes {}, numbered from 0", number, value,
              signature.entry, countOf(signature.arguments.size(), "argument"));
}

Result<void> requireEnoughValues(const Signature &signature,
                                 const std::map<int, std::string> &given) {
  const int count = static_cast<int>(signature.arguments.size());
  for (const auto &[number, value] : given)
    if (number < 0 || number >= count)
      return noSuchNumber(signature, number, value);

  std::vector<std::string> missing;
  std::string example;
  for (int number = 0; number < count; ++number) {
    const Parameter &parameter = signature.arguments[number];
    if (!given.contains(number) && needsValue(signature, parameter)) {
      missing.push_back(label(parameter, number));
      example += fmt::format(" --arg {}={}", number, exampleFor(parameter));
    }
  }
  if (!missing.empty())
    return fail(ErrorKind::BadInput,
                "the IR of @{} does not fix {}; give sizes of your own, or @FILE.npy, as in:{}",
                signature.entry, fmt::join(missing, ", "), example);
  return {};
}

bool isRandom(const Source &source) {
  const auto *recipe = std::get_if<ArrayRecipe>(&source);
  return recipe != nullptr && recipe->isRandom() && recipe->exceptions.empty();
}

/// Empty where the source keeps all the promises. Of a random number, each value counts.
std::string promiseBrokenBy(const Source &source, const Parameter &parameter) {
  const size_t bytes = std::visit(
      [](const auto &value) { return byteCount(value.shape, value.type).value_or(SIZE_MAX); },
      source);
  if (bytes < parameter.dereferenceableBytes)
    return fmt::format("at least {} bytes", parameter.dereferenceableBytes);
  if (!isIntegerScalar(parameter))
    return "";
  if (const auto *array = std::get_if<Array>(&source))
    return irscope::promiseBrokenBy(array->bitsAt(0), parameter);
  const auto &recipe = std::get<ArrayRecipe>(source);
  if (!isRandom(source))
    return irscope::promiseBrokenBy(makeArray(recipe, 0, 0).bitsAt(0), parameter);
  const auto [low, high] = std::get<IntegerRange>(recipe.values);
  const uint64_t mask = UINT64_MAX >> (64 - (8 * sizeInBytes(*parameter.type)));
  for (const uint64_t bits : {low, high, low == high ? low : low + 1})
    if (std::string broken = irscope::promiseBrokenBy(bits & mask, parameter); !broken.empty())
      return broken;
  return "";
}

tl::unexpected<Error> refuse(const Parameter &parameter, int number, std::string_view value,
                             std::string_view promise) {
  return fail(ErrorKind::BadInput, "--arg {}={}, for {}: the IR promises {}; {} would fit", number,
              value, label(parameter, number), promise, exampleFor(parameter));
}

Result<Source> givenSource(const Parameter &parameter, int number, const std::string &value) {
  Result<Source> source =
      value.starts_with('@') ? loadFile(value.substr(1), parameter) : parseValue(value, parameter);
  if (!source)
    return fail(ErrorKind::BadInput, "--arg {}={}, for {}: {}", number, value,
                label(parameter, number), source.error().message);
  if (const std::string broken = promiseBrokenBy(*source, parameter); !broken.empty())
    return refuse(parameter, number, value, broken);
  return source;
}

Result<Source> inferredSource(const Parameter &parameter, int number,
                              std::vector<std::string> &warnings) {
  if (!parameter.suggestedValue.empty()) {
    // A suggestion comes from the log, so it never names a file.
    Result<Source> source = parseValue(parameter.suggestedValue, parameter);
    if (!source)
      return fail(ErrorKind::BadInput, "the IR suggests {} for {}, but {}; give --arg {}=VALUE",
                  parameter.suggestedValue, label(parameter, number), source.error().message,
                  number);
    return promiseBrokenBy(*source, parameter).empty()
               ? source
               : parseValue(exampleFor(parameter), parameter);
  }
  if (isIntegerScalar(parameter)) {
    const std::string value = exampleFor(parameter);
    warnings.push_back(fmt::format("the IR gives no value for {}, so it is {}; --arg {}=N sets it",
                                   label(parameter, number), value, number));
    return parseValue(value, parameter);
  }
  return defaultRecipe(*parameter.type, parameter.shape);
}

/// `arg2` is how outputs and the window call an argument that has no name.
Result<int> numberOf(const Signature &signature, const std::string &name, std::string_view value) {
  std::vector<std::string> keys;
  keys.reserve(signature.arguments.size());
  for (const Parameter &parameter : signature.arguments)
    keys.push_back(parameter.name.empty() ? std::to_string(keys.size()) : parameter.name);
  if (const auto found = std::ranges::find(keys, name); found != keys.end())
    return static_cast<int>(found - keys.begin());
  for (size_t number = 0; number < keys.size(); ++number)
    if (name == argumentName(number))
      return static_cast<int>(number);
  return fail(ErrorKind::BadInput, "--arg {}={}: @{} has no argument of that name{}{}", name, value,
              signature.entry, keys.empty() ? "" : "; it has: ", fmt::join(keys, ", "));
}

} // namespace

Result<GivenArguments> splitArgumentOptions(const std::vector<std::string> &options) {
  GivenArguments values;
  for (const std::string &option : options) {
    const size_t equals = option.find('=');
    const std::string key = option.substr(0, equals);
    const std::optional<int> number = parseNumber<int>(key);
    const bool isName = !key.empty() && std::isdigit(static_cast<unsigned char>(key[0])) == 0;
    if ((!number && !isName) || equals == std::string::npos || equals + 1 == option.size())
      return fail(ErrorKind::BadInput,
                  "--arg {}: expected NUMBER=VALUE or NAME=VALUE, as in 0=@a.npy, 1=64x32xf16 or "
                  "n=37",
                  option);
    const std::string value = option.substr(equals + 1);
    if (value.ends_with(".npy") && !value.starts_with('@'))
      return fail(ErrorKind::BadInput, "--arg {}: a file needs an @, as in {}=@{}", option, key,
                  value);
    if ((number ? values.emplace(*number, value) : values.emplace(key, value)).first->second !=
        value)
      return fail(ErrorKind::BadInput, "--arg gives argument {} twice", key);
  }
  return values;
}

Result<std::map<int, std::string>> numberArguments(const Signature &signature,
                                                   const GivenArguments &given) {
  std::map<int, std::string> values;
  for (const auto &[key, value] : given) {
    const auto *name = std::get_if<std::string>(&key);
    const int number =
        name != nullptr ? TRY(numberOf(signature, *name, value)) : std::get<int>(key);
    if (number < 0 || std::cmp_greater_equal(number, signature.arguments.size()))
      return noSuchNumber(signature, number, value);
    if (values.emplace(number, value).first->second != value)
      return fail(ErrorKind::BadInput, "--arg gives argument {} twice", number);
  }
  return values;
}

std::optional<ArrayRecipe> inferredRecipe(const Signature &signature, size_t number) {
  const Parameter &parameter = signature.arguments[number];
  if (needsValue(signature, parameter) || parseLink(parameter.suggestedValue))
    return std::nullopt;
  std::vector<std::string> warnings;
  const Result<Source> source = inferredSource(parameter, static_cast<int>(number), warnings);
  return source ? std::optional(std::get<ArrayRecipe>(*source)) : std::nullopt;
}

std::string describeParameter(const Parameter &parameter) {
  if (!parameter.type)
    return "pointer";
  const std::string shape = formatShape(parameter.shape, *parameter.type);
  switch (parameter.kind) {
  case ParameterKind::Tensor:
    return "tensor<" + shape + '>';
  case ParameterKind::Buffer:
    return "memref<" + shape + '>';
  case ParameterKind::Pointer:
    return "pointer to " + shape;
  case ParameterKind::Scalar:
    break;
  }
  return std::string(nameOf(*parameter.type));
}

Result<Array> loadArray(const std::string &path) {
  std::ifstream in(path, std::ios::binary);
  in.peek();
  if (in.fail())
    return fail(ErrorKind::BadInput, "cannot read {}: {}", path, std::strerror(errno));
  return readNpy(in, argumentLimitBytes);
}

Result<Inputs> makeInputs(const Signature &signature, const std::map<int, std::string> &given,
                          uint64_t seed) {
  TRY(requireEnoughValues(signature, given));
  Inputs inputs;
  std::vector<Source> sources;
  size_t spareBytes = argumentLimitBytes;
  for (const Parameter &parameter : signature.arguments) {
    const int number = static_cast<int>(sources.size());
    if (parameter.kind == ParameterKind::Pointer && given.contains(number) &&
        given.at(number) == "null") {
      if (parameter.nonNull)
        return refuse(parameter, number, "null", "that it is not null");
      inputs.nullPointers.push_back(number);
      sources.emplace_back(ArrayRecipe{ElementType::I64, {}, IntegerRange{0, 0}});
      continue;
    }
    if (const std::optional<ArgumentLink> link =
            parseLink(given.contains(number) ? given.at(number) : parameter.suggestedValue)) {
      inputs.links[number] = *link;
      sources.emplace_back(Array());
      continue;
    }
    sources.push_back(TRY(given.contains(number)
                              ? givenSource(parameter, number, given.at(number))
                              : inferredSource(parameter, number, inputs.warnings)));
    const ElementType type =
        std::visit([](const auto &value) { return value.type; }, sources.back());
    // NumPy makes arrays of 64 bits unless it is told otherwise.
    if (const std::optional<ElementType> accessed = parameter.accessedType;
        accessed && !parameter.type && sizeInBytes(type) == 8 && sizeInBytes(*accessed) < 8)
      inputs.warnings.push_back(
          fmt::format("{} is given {} elements, but the code mostly uses it as {}",
                      label(parameter, number), nameOf(type), nameOf(*accessed)));
    if (!isRandom(sources.back()) && isFloat(type)) {
      inputs.floatsAreRandom = false;
      inputs.floatsAreGiven |= given.contains(number);
    }
    const std::optional<size_t> size = std::visit(
        [](const auto &value) { return byteCount(value.shape, value.type); }, sources.back());
    if (!size || *size > spareBytes)
      return fail(given.contains(number) ? ErrorKind::BadInput : ErrorKind::Unsupported,
                  "{} takes the arguments over their limit of {} MiB in all",
                  label(parameter, number), argumentLimitBytes >> 20);
    spareBytes -= *size;
  }
  for (Source &source : sources) {
    const auto *recipe = std::get_if<ArrayRecipe>(&source);
    inputs.values.push_back(recipe != nullptr ? makeArray(*recipe, seed, inputs.values.size())
                                              : std::move(std::get<Array>(source)));
  }
  TRY(followLinks(signature, inputs.links, inputs.values));
  return inputs;
}

Result<std::optional<Array>> givenValue(const Parameter &parameter, int number,
                                        const std::string &value, uint64_t seed) {
  if (parameter.kind == ParameterKind::Pointer && value == "null")
    return std::nullopt;
  Source source = TRY(givenSource(parameter, number, value));
  const auto *recipe = std::get_if<ArrayRecipe>(&source);
  if (recipe == nullptr)
    return std::move(std::get<Array>(source));
  if (byteCount(recipe->shape, recipe->type).value_or(SIZE_MAX) > argumentLimitBytes)
    return fail(ErrorKind::BadInput, "{} is over the limit of {} MiB", label(parameter, number),
                argumentLimitBytes >> 20);
  return makeArray(*recipe, seed, number);
}

Job jobOf(Bundle bundle, Inputs inputs, const RunControl &control) {
  std::vector<Parameter> &parameters = bundle.signature.arguments;
  // A null pointer travels in its slot as the number that it is.
  for (const size_t number : inputs.nullPointers)
    parameters[number] = {.type = ElementType::I64, .role = "null pointer"};
  // Bare PTX does not always show which parameters are pointers.
  for (const Storage &storage : inputs.storages)
    for (const View &view : storage.views)
      parameters[view.argument].kind = ParameterKind::Pointer;
  Job job{std::move(bundle), std::move(inputs.values), control, std::move(inputs.storages)};
  if (inputs.grid)
    job.control.grid = inputs.grid;
  return job;
}

Inputs withValues(const Inputs &inputs, std::vector<Array> values) {
  return {.values = std::move(values),
          .nullPointers = inputs.nullPointers,
          .storages = inputs.storages,
          .grid = inputs.grid};
}

} // namespace irscope
