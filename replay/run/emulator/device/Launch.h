#pragma once

#include "replay/run/devices/Device.h"
#include "replay/run/emulator/machine/Program.h"
#include "replay/run/ptx/Syntax.h"

namespace irscope::emulator {

struct Kernel {
  const ptx::Function *syntax = nullptr;
  Program program;
};

/// Fails with Fault where CUDA would refuse the launch.
Result<void> checkLaunch(const Kernel &kernel, const LaunchRequest &request);

} // namespace irscope::emulator
