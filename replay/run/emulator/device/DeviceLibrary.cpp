#include "replay/run/emulator/device/DeviceLibrary.h"

#include "replay/run/emulator/Printf.h"
#include "replay/run/emulator/device/MathLibrary.h"
#include "replay/run/emulator/monitor/Monitor.h"

namespace irscope::emulator {
namespace {

Result<uint64_t> print(const DeviceCall &call) {
  const PrintfOutput output =
      TRY(formatPrintf(call.memory, call.arguments[0], call.arguments[1], PrintfDialect::Cuda));
  call.printed += output.text;
  return output.values;
}

Result<uint64_t> failAssertion(const DeviceCall &call) {
  const std::string condition = TRY(readThreadString(call.memory, call.arguments[0]));
  const std::string file = TRY(readThreadString(call.memory, call.arguments[1]));
  return fail(ErrorKind::Fault, "assertion `{}` failed at {}:{}", condition, file,
              static_cast<uint32_t>(call.arguments[2]));
}

Result<uint64_t> allocate(const DeviceCall &call) {
  TRY(call.memory.monitor().steps.spend(stepsFor::allocating(call.arguments[0])));
  const Result<uint64_t> address = call.heap.allocate(call.arguments[0]);
  ShadowMemory &shadow = call.memory.monitor().shadow;
  if (!address || !shadow.add(*address, call.arguments[0]))
    return 0;
  shadow.markUnwritten(*address, call.arguments[0]);
  return *address;
}

Result<uint64_t> release(const DeviceCall &call) {
  if (call.arguments[0] != 0)
    TRY(call.heap.release(call.arguments[0]));
  call.memory.monitor().shadow.remove(call.arguments[0]);
  return 0;
}

struct Row {
  std::string_view name;
  size_t parameters;
  Result<uint64_t> (*run)(const DeviceCall &);
};

/// The numbers of the math functions follow those of these rows.
constexpr Row rows[] = {
    {"vprintf", 2, print},
    {"__assertfail", 5, failAssertion},
    {"malloc", 1, allocate},
    {"free", 1, release},
};
constexpr uint32_t rowCount = std::size(rows);

} // namespace

std::optional<uint32_t> findDeviceFunction(std::string_view name) {
  for (uint32_t index = 0; index < rowCount; ++index)
    if (rows[index].name == name)
      return index;
  const std::optional<uint32_t> math = findMathFunction(name);
  return math ? std::optional(rowCount + *math) : std::nullopt;
}

bool isServedFromLibm(uint32_t function) {
  return function >= rowCount;
}

Result<uint64_t> callDeviceFunction(uint32_t function, const DeviceCall &call) {
  if (isServedFromLibm(function))
    return callMathFunction(function - rowCount, call.arguments, call.memory);
  const Row &row = rows[function];
  if (call.arguments.size() != row.parameters)
    return fail(ErrorKind::Fault, "`{}` takes {} arguments but was given {}", row.name,
                row.parameters, call.arguments.size());
  return row.run(call);
}

} // namespace irscope::emulator
