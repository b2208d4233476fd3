#pragma once

#include "replay/bundle/Job.h"
#include "replay/run/devices/Device.h"

namespace irscope {

/// Interprets the job's host part and runs its kernels on `device`. A failure is in the Outcome,
/// beside what happened until then. Takes the job so as to reuse its buffers.
Outcome runJob(Job job, Device &device);

} // namespace irscope
