#pragma once

#include "core/support/Result.h"

#include <functional>
#include <string>

namespace irscope {

/// The driver writes a kernel's printf text to standard output, and its failed assertions to
/// standard error.
struct CapturedOutput {
  std::string printed;
  std::string errors;
};

/// Runs `work` and gives what any part of the process wrote meanwhile.
Result<CapturedOutput> captureOutput(const std::function<void()> &work);

} // namespace irscope
