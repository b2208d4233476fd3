// What C and C++ programs call, beyond the heap and mathematics.

#include "replay/run/emulator/DevicePrintf.h"
#include "replay/run/host/Externals.h"

#include <algorithm>

namespace irscope {
namespace {

/// CUDA's form, which takes the values packed in memory. It gives the length, as C's printf does.
Result<uint64_t> printFormatted(const Call &call) {
  const PrintfOutput output = TRY(formatDevicePrintf(call.thread, call[0], call[1]));
  call.runtime.printWithAddressesMasked(output.text);
  return output.text.size();
}

Result<uint64_t> printCharacter(const Call &call) {
  call.runtime.print(std::string(1, static_cast<char>(call[0])));
  return call[0] & 0xff;
}

Result<uint64_t> stringLength(const Call &call) {
  return TRY(call.cString(call[0])).size();
}

Result<uint64_t> compareBytes(const Call &call) {
  const std::span<std::byte> left = TRY(call.bytes(call[0], call[2], Access::Read));
  const std::span<std::byte> right = TRY(call.bytes(call[1], call[2], Access::Read));
  const auto [inLeft, inRight] = std::ranges::mismatch(left, right);
  return inLeft == left.end() ? 0 : std::to_integer<int>(*inLeft) - std::to_integer<int>(*inRight);
}

Result<uint64_t> compareStrings(const Call &call) {
  const int order = TRY(call.cString(call[0])).compare(TRY(call.cString(call[1])));
  return std::clamp(order, -1, 1);
}

Result<uint64_t> exitRun(const Call &call) {
  call.runtime.exitStatus = static_cast<int32_t>(call[0]);
  return fail(ErrorKind::Cancelled, "the host code exited");
}

Result<uint64_t> failAssertion(const Call &call) {
  return fail(ErrorKind::Fault, "the host code's assertion `{:.200}` failed at {:.200}:{}",
              TRY(call.cString(call[0])), TRY(call.cString(call[1])),
              static_cast<uint32_t>(call[2]));
}

} // namespace

void addLibcExternals(ExternalTable &table) {
  table["vprintf"] = {2, printFormatted};
  table["putchar"] = {1, printCharacter};
  table["strlen"] = {1, stringLength};
  table["strcmp"] = {2, compareStrings};
  table["memcmp"] = table["bcmp"] = {3, compareBytes};
  table["exit"] = {1, exitRun};
  table["__assert_fail"] = {3, failAssertion};
  table["__cxa_atexit"] = {0, doNothing};
}

} // namespace irscope
