#pragma once

#include "replay/run/emulator/HostThread.h"

#include <optional>

/// libdevice's `__nv_*` functions from libm, for code that was compiled without libdevice.
namespace irscope::emulator {

/// The number to call it by.
std::optional<uint32_t> findMathFunction(std::string_view name);
Result<uint64_t> callMathFunction(uint32_t function, std::span<const uint64_t> arguments,
                                  ThreadMemory &memory);

} // namespace irscope::emulator
