#pragma once

#include "replay/bundle/Job.h"

namespace irscope {

/// Runs a job that has a criterion on the emulator, and again with other parts logged for as long
/// as the slice lacks them and that stays cheap. The outcome is the first run's, with the slice.
Outcome sliceJob(const Job &job);

} // namespace irscope
