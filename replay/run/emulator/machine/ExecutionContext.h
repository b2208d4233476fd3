#pragma once

#include "replay/run/emulator/HostThread.h"
#include "replay/run/emulator/checks/BarrierCheck.h"
#include "replay/run/emulator/checks/SharedMemory.h"
#include "replay/run/emulator/monitor/Monitor.h"

#include <memory>

namespace irscope::emulator {

struct AsynchronousState;

/// What lies outside a warp: a cluster of a launch, or the host's environment.
class ExecutionContext {
public:
  /// `program` and `monitor` must outlive it.
  ExecutionContext(const Program &program, const ClusterShape &shape, uint32_t dynamicSharedBytes,
                   Monitor &monitor);
  virtual ~ExecutionContext();

  /// The global allocation that holds `address`.
  virtual Result<MemoryWindow> window(uint64_t address, Access access) = 0;
  virtual Result<uint64_t> call(const DecodedFunction &function,
                                std::span<const uint64_t> arguments, ThreadMemory &memory) = 0;
  virtual bool hasExited(unsigned /*warp*/) const { return false; }

  const ClusterShape shape;
  Monitor &monitor;
  /// What the monitor has not counted yet. The context's owner reports the last of them.
  uint64_t unreportedSteps = 0;
  SharedMemory shared;
  /// Laid out as `shared` is. Empty unless the run has a shadow.
  std::vector<ShadowCell> sharedShadow;
  ProbeCursors probes;
  /// These have one for each block.
  std::vector<BarrierCheck> barrierChecks;
  std::vector<unsigned> unfinishedWarps;
  /// Null until an instruction needs it.
  std::unique_ptr<AsynchronousState> asynchronous;
  std::span<std::byte> constants;
  std::span<std::byte> parameters;
  /// For each thread.
  uint64_t stackByteLimit = 0;
  size_t callDepthLimit = 0;
  /// Of all its warps so far.
  WorkCounts work;
  /// Set by a write that another cluster may be waiting for.
  bool signalled = false;
  /// Set by whatever may end a stall of one of its warps.
  bool stirred = false;
};

} // namespace irscope::emulator
