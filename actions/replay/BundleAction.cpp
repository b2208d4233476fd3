#include "actions/replay/BundleAction.h"

#include "actions/replay/ReplayFiles.h"
#include "actions/replay/ReplayWords.h"
#include "replay/bundle/Container.h"
#include "replay/driver/LaunchChoice.h"
#include "replay/driver/StageWording.h"

namespace irscope {

Result<Answer<SavedBundle>> saveBundle(const Trace &trace, ReplayRequest request,
                                       const Destination &destination,
                                       const std::stop_token &stop) {
  const Destination guarded{destination.path, withArgumentFiles(destination.inputs, request)};
  TRY(checkDestination(guarded));
  request.compile.stop = stop;
  Job job = TRY(prepareJob(trace, request));
  const StageWording wording =
      TRY(StageWording::of(trace, request.compile, job.bundle.signature.entry));
  job.bundle = wording.withShownLines(std::move(job.bundle));
  const std::string bytes = encodeJob(job);
  TRY(saveText(guarded, bytes));
  Caveats caveats = caveatsOf(job.bundle);
  SavedBundle saved{destination.path, bytes.size(), request.compile.stage, std::move(job.bundle)};
  if (const RecordedLaunch *launch = TRY(launchFor(trace, saved.stage, request.launch)))
    saved.recorded = *launch;
  return answerOf(std::move(saved), std::move(caveats));
}

std::string describeBundle(const SavedBundle &saved) {
  return fmt::format("@{} of stage {} for sm_{}, {} bytes with {}", saved.bundle.signature.entry,
                     saved.stage, saved.bundle.architecture, saved.bytes,
                     saved.recorded ? "the inputs of " + describeLaunch(*saved.recorded)
                                    : "its inputs");
}

} // namespace irscope
