#pragma once

#include "replay/run/emulator/HostThread.h"

#include <string>

namespace irscope {

/// The text up to the NUL. Fails with Fault where the allocation ends first.
Result<std::string> readThreadString(ThreadMemory &memory, uint64_t address);

struct PrintfOutput {
  std::string text;
  /// How many values the format used.
  unsigned values = 0;
};

/// What CUDA's `vprintf` prints. `values` points at the arguments, each aligned to its own size.
/// A conversion that CUDA lacks, such as `%n`, is printed as it stands.
Result<PrintfOutput> formatDevicePrintf(ThreadMemory &memory, uint64_t format, uint64_t values);

} // namespace irscope
