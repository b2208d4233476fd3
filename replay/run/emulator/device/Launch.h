#pragma once

#include "replay/run/devices/Device.h"
#include "replay/run/emulator/device/GlobalMemory.h"
#include "replay/run/emulator/machine/Program.h"
#include "replay/run/ptx/Syntax.h"

namespace irscope::emulator {

struct Kernel {
  const ptx::Function *syntax = nullptr;
  Program program;
};

/// Fails with Fault where CUDA would refuse the launch.
Result<void> checkLaunch(const Kernel &kernel, const LaunchRequest &request);

/// Runs a launch that has been checked, on all cores, and gives its counts, and what it printed
/// in the order of the blocks. Of several failures it gives that of the lowest block.
Result<LaunchReport> runLaunch(const Kernel &kernel, const LaunchRequest &request,
                               GlobalMemory &memory, std::span<std::byte> constants);

} // namespace irscope::emulator
