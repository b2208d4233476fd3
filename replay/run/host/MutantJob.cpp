#include "replay/run/host/MutantJob.h"

#include "replay/bundle/Compare.h"
#include "replay/bundle/ExportedGlobals.h"
#include "replay/run/emulator/mutants/Mutator.h"
#include "replay/run/host/RunJob.h"

#include <algorithm>

namespace irscope {
namespace {

bool isRight(Outcome outcome, const std::vector<GlobalPart> &globals, const MutantTrials &trials) {
  if (outcome.error ||
      comparePrinted(trials.printed, outcome.printed).agreement == Agreement::Different)
    return false;
  const std::vector<Output> outputs = takeArrays(outcome, globals).outputs;
  return std::ranges::all_of(trials.expected, [&](const Output &expected) {
    // A pass may remove a global.
    const auto own = std::ranges::find(outputs, expected.name, &Output::name);
    return own == outputs.end() ||
           compareArrays(expected.value, own->value, {.ignoresUnwritten = true}).agreement !=
               Agreement::Different;
  });
}

} // namespace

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
