#pragma once

#include "replay/run/emulator/device/GlobalMemory.h"

#include <optional>
#include <string>

/// The functions that a kernel may call without defining them.
namespace irscope::emulator {

struct DeviceCall {
  std::span<const uint64_t> arguments;
  ThreadMemory &memory;
  GlobalMemory &heap;
  std::string &printed;
};

/// The number to call it by.
std::optional<uint32_t> findDeviceFunction(std::string_view name);
/// Whether the host's libm stands in for libdevice in it.
bool isServedFromLibm(uint32_t function);
Result<uint64_t> callDeviceFunction(uint32_t function, const DeviceCall &call);

} // namespace irscope::emulator
