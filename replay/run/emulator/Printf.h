#pragma once

#include "replay/run/emulator/HostThread.h"

#include <string>

namespace irscope {

/// Stands for an address in printed text, which must not differ between stages or devices.
inline constexpr std::string_view maskedAddress = "0x?";

/// The text up to the NUL, or its first `limit` bytes. Fails with Fault where the allocation ends
/// first.
Result<std::string> readThreadString(ThreadMemory &memory, uint64_t address,
                                     uint64_t limit = std::string::npos);

enum class PrintfDialect {
  Cuda, ///< A conversion that CUDA lacks, such as `%n`, is printed as it stands.
  C,    ///< Such a conversion fails with Unsupported, and `%p` is masked.
};

struct PrintfOutput {
  std::string text;
  /// How many values the format used.
  unsigned values = 0;
};

/// What `printf` prints. `values` points at the arguments, each aligned to its own size for
/// Cuda, and to 8 bytes for C.
Result<PrintfOutput> formatPrintf(ThreadMemory &memory, uint64_t format, uint64_t values,
                                  PrintfDialect dialect);

} // namespace irscope
