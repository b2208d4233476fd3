#pragma once

#include "replay/run/devices/Device.h"

#include <memory>

namespace irscope {

/// The first GPU that the NVIDIA driver shows. Fails with Environment where there is none. Use it
/// from the thread that opened it. While a kernel that prints or asserts runs, the process's
/// standard output and error are diverted. After a kernel's fault, every call fails.
/// With `keepsContext` the next one finds its context still open.
Result<std::unique_ptr<Device>> openCudaDevice(bool keepsContext = false);

} // namespace irscope
