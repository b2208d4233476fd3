#include "tests/replay/compile/iree/Dispatches.h"

#include "replay/compile/FrontEnds.h"
#include "replay/run/emulator/CpuDevice.h"
#include "replay/run/host/RunJob.h"

#include <cstring>
#include <random>
#include <sstream>

namespace irscope::test {
namespace {

template <typename T> void append(Array &array, T value) {
  array.bytes.resize(array.bytes.size() + sizeof value);
  std::memcpy(&array.bytes[array.bytes.size() - sizeof value], &value, sizeof value);
}

void appendNumber(Array &array, int64_t number) {
  if (array.type == ElementType::F32) {
    append(array, static_cast<float>(number));
  } else if (array.type == ElementType::F64) {
    append(array, static_cast<double>(number));
  } else {
    for (size_t i = 0; i < sizeInBytes(array.type); ++i)
      append(array, static_cast<uint8_t>(number >> (8 * i)));
  }
}

/// The numbers that start a value such as `4x8xf32` or `37`.
std::vector<int64_t> numbersIn(const std::string &suggestion) {
  std::vector<int64_t> numbers;
  std::istringstream stream(suggestion);
  for (int64_t number = 0; stream >> number; stream.ignore())
    numbers.push_back(number);
  return numbers;
}

Array makeInput(const Parameter &parameter, const std::vector<int64_t> &numbers,
                std::mt19937 &random) {
  Array array{.type = *parameter.type};
  if (parameter.kind == ParameterKind::Scalar) {
    appendNumber(array, numbers.at(0));
    return array;
  }
  array.shape = numbers.empty() ? parameter.shape : numbers;
  int64_t count = 1;
  for (const int64_t size : array.shape)
    count *= size;
  while (count-- > 0)
    appendNumber(array, static_cast<int64_t>(random() % 41) - 20);
  return array;
}

std::vector<double> elementsOf(const Array &array) {
  std::vector<double> elements(array.elementCount());
  for (size_t i = 0; i < elements.size(); ++i)
    elements[i] = array.at(i);
  return elements;
}

} // namespace

std::string DispatchText::text() const {
  std::string layout;
  for (int i = 0; i < bindings; ++i)
    layout += fmt::format("{}#hal.pipeline.binding<storage_buffer>", i == 0 ? "" : ", ");
  const std::string attributes =
      workgroupSize.empty()
          ? ""
          : fmt::format("attributes {{translation_info = #iree_codegen.translation_info<pipeline = "
                        "None workgroup_size = [{}] subgroup_size = 32>}}",
                        workgroupSize);
  // The outline tells an operation without a dialect, such as `return`, by its column.
  return fmt::format(R"(#sb = #hal.descriptor_type<storage_buffer>
#layout = #hal.pipeline.layout<constants = {}, bindings = [{}]>
{}
module {{
hal.executable private @executable {{
hal.executable.variant public @variant target(<"{}", "format">) {{
hal.executable.export public @work ordinal(0) layout(#layout) {{
^bb0(%device: !hal.device, %workload: index):
{}
}}
builtin.module {{
func.func @work() {} {{
{}
return
}}
}}
}}
}}
}}
)",
                     constants, layout, aliases, backend, counts, attributes, body);
}

std::string subspan(std::string_view name, int binding, std::string_view type,
                    std::string_view offset) {
  return fmt::format("%{} = hal.interface.binding.subspan layout(#layout) binding({}) {} : {}\n",
                     name, binding, offset.empty() ? "" : fmt::format("offset({})", offset), type);
}

std::string pushConstant(std::string_view name, int ordinal) {
  return fmt::format("%{} = hal.interface.constant.load layout(#layout) ordinal({}) : i32\n", name,
                     ordinal);
}

Signature signatureOf(const std::string &stage) {
  const std::vector<Signature> entries = must(frontEndFor(stage).findEntries(stage));
  if (entries.size() != 1)
    throw std::runtime_error("expected one entry");
  return entries.front();
}

std::string refusalOf(const std::string &stage) {
  const FrontEnd &frontEnd = frontEndFor(stage);
  const auto entries = frontEnd.findEntries(stage);
  const Error error =
      entries ? mustFail(frontEnd.compile(stage, {entries->at(0)})) : entries.error();
  if (error.kind != ErrorKind::Unsupported)
    throw std::runtime_error("not unsupported: " + error.message);
  return error.message;
}

std::vector<double> DispatchRun::before(size_t binding) const {
  return elementsOf(inputs.at(binding));
}

std::vector<double> DispatchRun::after(size_t binding) const {
  if (outcome.error)
    throw std::runtime_error(outcome.error->message);
  return elementsOf(outcome.arguments.at(binding).value());
}

std::vector<double> DispatchRun::result(size_t number) const {
  if (outcome.error)
    throw std::runtime_error(outcome.error->message);
  return elementsOf(outcome.results.at(number));
}

DispatchRun runDispatch(const std::string &stage, const RunOptions &options) {
  const Signature signature = options.signature ? *options.signature : signatureOf(stage);
  DispatchRun run{.bundle =
                      must(frontEndFor(stage).compile(stage, {signature, "", {options.grid}}))};
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): tests repeat.
  for (const Parameter &parameter : signature.arguments) {
    const auto given = options.given.find(run.inputs.size());
    run.inputs.push_back(makeInput(
        parameter,
        given == options.given.end() ? numbersIn(parameter.suggestedValue) : given->second,
        random));
  }
  run.outcome = runJob({run.bundle, run.inputs}, *makeCpuDevice());
  return run;
}

} // namespace irscope::test
