#include "replay/run/host/MutantJob.h"

#include "replay/bundle/ExportedGlobals.h"
#include "replay/run/emulator/mutants/Mutator.h"
#include "replay/run/host/RunJob.h"

namespace irscope {

Outcome runMutants(Job job, Device &device) {
  const Result<MutantTrials> trials = decodeTrials(job.control.mutants);
  const Result<std::vector<GlobalPart>> globals = globalsOf(job.bundle);
  if (!trials || !globals)
    return {.error = trials ? globals.error() : trials.error()};
  if (job.control.stepLimit == 0)
    return {.error = Error{ErrorKind::BadInput, "a job with mutants needs a limit on its steps"}};
  job.control.schedule = Schedule::Forward;
  emulator::Mutator mutator(trials->mutants);
  Outcome outcome = runOnce(job, device, nullptr, &mutator);
  const bool needsNone = isRight(outcome, *globals, *trials);
  outcome.mutants = encodeResults({needsNone, mutator.finish(needsNone)});
  return outcome;
}

} // namespace irscope
