#include "record/triton/KernelRunner.h"

#include "replay/driver/LaunchViews.h"
#include "replay/driver/RecordedInputs.h"
#include "replay/driver/Workers.h"

namespace irscope {
namespace {

constexpr double noTimeoutSeconds = 7 * 24 * 3600;

/// PTX alone does not always show which parameters are pointers.
Result<Signature> signatureOf(const RecordedLaunch &launch) {
  Signature signature{.entry = launch.kernel};
  for (const PassedValue &passed : TRY(passedValuesOf(launch))) {
    Parameter &parameter = signature.arguments.emplace_back();
    parameter.name = passed.source->name;
    if (passed.isPointer())
      parameter.kind = ParameterKind::Pointer;
    else
      parameter.type = passed.value.type;
    if (passed.view && passed.source->kind == LaunchArgument::Kind::Descriptor)
      parameter.shape.assign(passed.source->shape.size(), dynamicSize);
  }
  return signature;
}

} // namespace

Result<KernelRun> KernelRunner::run(const std::string &ptx, const std::string &metadata,
                                    const RecordedLaunch &launch,
                                    std::span<const std::string> buffers,
                                    const std::stop_token &stop) {
  const Workers workers(programFolder_, {.timeoutSeconds = noTimeoutSeconds, .stop = stop});
  const ContentHash key = ContentHash::of(ptx + metadata);
  if (!bundles_.contains(key))
    bundles_.emplace(key,
                     TRY(workers.compile(ptx, TRY(signatureOf(launch)), "", {.required = false},
                                         Instrumentation::None, {.context = metadata})));
  const Job job = TRY(recordedJob(bundles_.at(key), launch, buffers));
  const Outcome outcome = TRY(workers.run(job, "cpu", {}));
  KernelRun run{.error = outcome.error,
                .printed = outcome.printed,
                .instructions = outcome.work.value_or(WorkCounts{}).instructions};
  if (!run.error)
    run.buffers = TRY(buffersAfter(job, outcome));
  return run;
}

} // namespace irscope
