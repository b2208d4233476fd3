#pragma once

#include "core/support/Result.h"

#include <functional>
#include <string>

namespace irscope {

/// Runs `work` and gives what any part of the process wrote to standard output and standard error
/// meanwhile. That is where the driver puts a kernel's printf text and failed assertions.
Result<std::string> captureOutput(const std::function<void()> &work);

} // namespace irscope
