#pragma once

#include "replay/run/devices/Device.h"

#include <memory>

namespace irscope {

/// The PTX emulator as a device. It checks every access and spreads blocks over all cores.
std::unique_ptr<Device> makeCpuDevice();

} // namespace irscope
