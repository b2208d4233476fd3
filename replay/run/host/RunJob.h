#pragma once

#include "replay/bundle/Job.h"
#include "replay/run/devices/Device.h"
#include "replay/run/emulator/slice/Slicer.h"

namespace irscope {

namespace emulator {
class Mutator;
}

/// Interprets the job's host part and runs its kernels on `device`. A failure is in the Outcome,
/// beside what happened until then. Takes the job so as to reuse its buffers.
Outcome runJob(Job job, Device &device);

/// What one of the runs for a slice leaves.
struct SlicedRun {
  emulator::Recorder recorder;
  /// Where the criterion's element lies, once a run has ended.
  std::optional<emulator::ByteRange> element;
  std::vector<uint64_t> arguments;
};

/// As runJob(), with nothing of a slice or of mutants in the outcome. Both pointers may be null.
Outcome runOnce(Job &job, Device &device, SlicedRun *sliced, emulator::Mutator *mutator = nullptr);

} // namespace irscope
