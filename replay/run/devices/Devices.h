#pragma once

#include "replay/run/devices/Device.h"

#include <array>
#include <memory>
#include <string_view>

namespace irscope {

/// In the order in which `auto` tries them.
inline constexpr std::array<std::string_view, 2> deviceNames{"cuda", "cpu"};

/// Opens a device by name, or for `auto` the first that opens. Fails with Environment, saying why,
/// where the named device is missing.
Result<std::unique_ptr<Device>> openDevice(std::string_view name);

/// The same, but a bundle with no kernel gets `cpu` under every name, and never opens the driver.
Result<std::unique_ptr<Device>> openDeviceFor(const Bundle &bundle, std::string_view name);

/// From now on a GPU's context outlives its Device, for the next one to use. After a fault the
/// process must end.
void keepGpuOpen();

} // namespace irscope
