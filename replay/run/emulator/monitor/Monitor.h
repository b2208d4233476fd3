#pragma once

#include "replay/run/emulator/monitor/Approximations.h"
#include "replay/run/emulator/monitor/Coverage.h"
#include "replay/run/emulator/monitor/FaultPlace.h"
#include "replay/run/emulator/monitor/StepCounter.h"
#include "replay/run/emulator/monitor/TouchedBytes.h"
#include "replay/run/emulator/probes/ProbeRecorder.h"
#include "replay/run/emulator/shadow/ShadowMemory.h"
#include <functional>

namespace irscope::emulator {

class Mutator;
class Recorder;

/// What the host thread, the runtime and the kernels of one run obey and report to.
struct Monitor {
  Schedule schedule = Schedule::Parallel;
  StepCounter steps;
  /// Both stay empty unless the job asks for profiles.
  TouchedBytes touched;
  Coverage coverage;
  /// For instrumented bundles.
  ShadowMemory shadow;
  ProbeRecorder probes;
  /// See RunControl.
  uint64_t jitterSeed = 0;
  std::optional<uint32_t> tensorCores;
  Approximations approximations;
  FaultPlace fault;
  /// Names the place of an address in the allocation nearest to it; empty where it cannot.
  std::function<std::string(uint64_t address)> describeAddress;
  /// Null unless the job asks for a slice.
  Recorder *recorder = nullptr;
  /// Null unless it has mutants.
  Mutator *mutator = nullptr;
};

} // namespace irscope::emulator
