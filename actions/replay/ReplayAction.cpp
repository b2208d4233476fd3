#include "actions/replay/ReplayAction.h"

#include "actions/replay/ReplayFiles.h"
#include "parser/EditedModule.h"

#include <algorithm>

namespace irscope {
namespace {

Result<void> compareWith(const ReferenceRun &reference, const Trace &trace, ReplayRequest request,
                         RunReport &report) {
  request.compile.edit.reset();
  request.compile.stage = reference.stage;
  request.compile.side = reference.side;
  request.compile.entry = report.replay.bundle->signature.entry;
  request.measureResources = false;
  Replay other = replayStage(trace, request);
  if (other.error && statusOf(other.error->kind) == Status::Failed)
    return tl::unexpected(*other.error);
  report.comparison = compareReplays(other, report.replay, reference.allowances);
  report.referenceOutputs = std::move(other.outputs);
  return {};
}

Result<void> runInto(const Trace &trace, RunRequest &request, RunReport &report) {
  CompileRequest &compile = request.replay.compile;
  if (request.edit) {
    compile.editedText = request.edit->text;
    compile.edit = TRY(editedModule(trace, compile.stage, compile.side, compile.entry,
                                    std::move(request.edit->text), request.edit->name));
    if (!request.reference)
      request.reference = {compile.stage, compile.side};
  }
  const std::filesystem::path &folder = request.outputs.path;
  OutputFiles files(withArgumentFiles(request.outputs.inputs, request.replay));
  if (!folder.empty())
    TRY(files.addFolder(folder));

  report.replay = replayStage(trace, request.replay);
  if (report.replay.error)
    return {};
  if (request.reference)
    TRY(compareWith(*request.reference, trace, request.replay, report));
  if (folder.empty())
    return {};
  TRY(addArrays(files, report.replay, folder));
  return files.commit();
}

Status statusOf(const RunReport &report) {
  if (report.replay.error)
    return statusOf(report.replay.error->kind);
  if (report.comparison && !report.comparison->agreement)
    return Status::Incomplete;
  if (report.comparison && report.comparison->agreement == Agreement::Different)
    return Status::Finding;
  return report.replay.caveats.empty() ? Status::Done : Status::Qualified;
}

Answer<RunReport> answerOfRun(RunReport report) {
  const Status status = statusOf(report);
  Caveats caveats = report.replay.caveats;
  addNotes(caveats, report.replay.warnings);
  return {std::move(report), status, std::move(caveats)};
}

} // namespace

bool RunReport::isBareError() const {
  if (!replay.error)
    return false;
  const Status status = statusOf(replay.error->kind);
  return status == Status::BadInput || status == Status::Failed;
}

Answer<RunReport> runStage(const Trace &trace, RunRequest request, const std::stop_token &stop) {
  request.replay.compile.stop = stop;
  RunReport report{request.replay.compile.stage};
  if (Result<void> done = runInto(trace, request, report); !done)
    report.replay.error = std::move(done.error());
  return answerOfRun(std::move(report));
}

Answer<RunReport> failedRun(int stage, Error error) {
  return answerOfRun({stage, {.error = std::move(error)}});
}

Result<void> saveOutputs(const Replay &replay, const Destination &folder) {
  OutputFiles files(folder.inputs);
  TRY(files.addFolder(folder.path));
  TRY(addArrays(files, replay, folder.path));
  return files.commit();
}

const KernelResources *resourcesOf(const Replay &replay, const Launch &launch) {
  for (const KernelResources &resources : replay.resources)
    if (resources.module == launch.module && resources.kernel == launch.kernel)
      return &resources;
  return nullptr;
}

std::vector<OutputDifference> differencesOf(const RunReport &report) {
  std::vector<OutputDifference> differences;
  if (!report.comparison)
    return differences;
  const std::vector<Output> &ours = report.replay.outputs;
  const std::vector<Output> &theirs = report.referenceOutputs;
  for (const auto &[name, arrays] : report.comparison->outputs) {
    const auto actual = std::ranges::find(ours, name, &Output::name);
    const auto expected = std::ranges::find(theirs, name, &Output::name);
    if (actual == ours.end() || expected == theirs.end() ||
        expected->value.shape != actual->value.shape || expected->value.type != actual->value.type)
      continue;
    differences.push_back({static_cast<size_t>(actual - ours.begin()),
                           static_cast<size_t>(expected - theirs.begin()), arrays,
                           differingElements(expected->value, actual->value,
                                             report.comparison->allowances.of(name))});
  }
  return differences;
}

} // namespace irscope
