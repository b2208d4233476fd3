#pragma once

#include "replay/bundle/Job.h"
#include "replay/run/devices/Device.h"

namespace irscope {

/// Runs a job that has mutants on the emulator, and each of them in a process of its own. The
/// outcome is that of the program as it is, with their results.
Outcome runMutants(Job job, Device &device);

} // namespace irscope
