#pragma once

#include "replay/bundle/Probes.h"
#include "replay/driver/Replay.h"
#include "replay/driver/StageLines.h"

namespace irscope {

/// The most that the values of one run may take in the emulator.
inline constexpr uint64_t probeByteLimit = uint64_t{256} << 20;

/// A stage that is compiled and has its inputs, before any probe is added.
struct PlainJob {
  /// It names the entry.
  ReplayRequest request;
  Job job;
  StageLines lines;
};

/// Where the request names no entry and the stage has several, the one around `shownLine` serves.
Result<PlainJob> preparePlainJob(const Trace &trace, ReplayRequest request, int shownLine);

struct ProbedRun {
  std::vector<ProbeSite> sites;
  /// It has a count for each site, and its series name no other.
  ProbeRecord record;
  /// What ended the run early.
  std::optional<Error> fault;
  Caveats caveats;
};

/// Runs the stage on the emulator with the probes and without them, and says in a caveat where the
/// two runs differ. Nothing runs where no probe finds a value. Blocks; any thread may call it.
Result<ProbedRun> runWithProbes(const Trace &trace, PlainJob &plain,
                                const std::vector<ProbeRequest> &probes,
                                const ProbeFilter &filter = {},
                                uint64_t byteLimit = probeByteLimit);

} // namespace irscope
