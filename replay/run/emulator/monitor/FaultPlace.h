#pragma once

#include <cstdint>
#include <optional>

namespace irscope::emulator {

/// Where a run failed. The lines are as in FaultSite.
struct FaultPlace {
  uint32_t line = 0;
  uint32_t otherLine = 0;
  /// Of the access, where that is the fault.
  std::optional<uint64_t> address;
};

} // namespace irscope::emulator
