#pragma once

#include "replay/driver/RecordedInputs.h"
#include "replay/driver/Replay.h"

// Which of a trace's launches a stage runs on. Pointers to launches point into the trace.
namespace irscope {

/// Those that ran the compilation's code, in order.
std::vector<const RecordedLaunch *> launchesOf(const Trace &trace, int compilation);

/// Fails with BadInput, listing the launches that there are.
Result<const RecordedLaunch *> launchNumbered(const Trace &trace, int number);

/// The launch with that number, or else the first of the stage's compilation; null for none. Fails
/// with BadInput where that launch is of another compilation.
Result<const RecordedLaunch *> launchFor(const Trace &trace, int stage, std::optional<int> number);

/// `launch 3 (BLOCK=64, num_warps=4)`.
std::string describeLaunch(const RecordedLaunch &launch);

/// With the target, block and shared memory of the stage's launches, where the request has none
/// and the stage may not state them.
CompileRequest asLaunched(const Trace &trace, CompileRequest request);

/// What the launch's buffers held at one moment, such as `&LaunchBuffer::before`. Fails as
/// passedValuesOf() does, and where the trace is damaged.
Result<BufferContents> readBuffers(const Trace &trace, const RecordedLaunch &launch,
                                   TensorId LaunchBuffer::*moment);

/// The launch's values, but for those that are given, and with the request's seed and any grid that
/// it has.
Result<RecordedInputs> readInputs(const Trace &trace, const RecordedLaunch &launch,
                                  const Signature &signature, const GivenArguments &given,
                                  const ReplayRequest &request);

/// For a launch whose tensors are made up, as a clause.
std::string describeMadeUp(const RecordedLaunch &launch);

} // namespace irscope
