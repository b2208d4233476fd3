#pragma once

#include "replay/bundle/Job.h"

#include <optional>
#include <string>
#include <vector>

namespace irscope::test {

/// The text of kernels/NAME.ptx. Each defines `kernel(in, out)`.
std::string kernelPtx(std::string_view name);

/// A job around one of those kernels, with what a reference loop says that it must give.
struct KernelCase {
  std::string name;
  Job job;
  /// Argument 1 after the run; none where the kernel must fault.
  std::optional<Array> out;
  std::string printed;
};

/// What a GPU must do that the sample logs do not ask of it.
std::vector<KernelCase> kernelCases();

} // namespace irscope::test
