#include "actions/stages/DiffAction.h"

#include "actions/text/Words.h"
#include "core/query/diff/StageDiff.h"
#include "core/query/source/StageLocations.h"

namespace irscope {
namespace {

Answer<DiffReport> withCaveats(DiffReport report) {
  Caveats caveats;
  if (!report.diff)
    caveats.push_back({CaveatKind::UnseenInput, report.whyNoDiff});
  else if (report.diff->coarse)
    caveats.push_back({CaveatKind::Note, std::string(coarseDiffWarning)});
  return answerOf(std::move(report), std::move(caveats));
}

} // namespace

Result<Answer<DiffReport>> diffOneStage(const Trace &trace, const DiffRequest &request) {
  DiffReport report{TRY(trace.stage(request.stage))};
  Result<Diff> diff = diffStage(trace, request.stage, request.extent, {request.mode, locationsIn});
  if (diff)
    report.diff = std::move(*diff);
  else if (diff.error().kind == ErrorKind::Unsupported)
    report.whyNoDiff = std::move(diff.error().message);
  else
    return tl::unexpected(std::move(diff.error()));

  Answer<DiffReport> answer = withCaveats(std::move(report));
  if (answer.value.stage.failed)
    answer.status = Status::CompileFailed;
  else if (answer.value.stage.verdict == Verdict::Unknown)
    answer.status = Status::Qualified;
  return answer;
}

Result<Answer<DiffReport>> diffStagePair(const Trace &fromTrace, const Trace &toTrace,
                                         const StagePairRequest &request) {
  const auto &[from, to, extent, mode, fromSymbol] = request;
  const DiffMethod how{mode, locationsIn};
  DiffReport report{TRY(fromTrace.stage(from))};
  report.diff =
      TRY(extent == Extent::Unit ? diffUnits(fromTrace, from, toTrace, to, how, fromSymbol)
                                 : diffStages(fromTrace, from, toTrace, to, how));
  report.other = TRY(toTrace.stage(to));
  return withCaveats(std::move(report));
}

std::string describeOutcome(const Stage &stage) {
  return fmt::format("stage {}, {} on {}: {}{}{}", stage.index,
                     describePass(stage.pass, stage.argument), describeUnit(stage),
                     describeVerdict(stage), stage.reason.empty() ? "" : ": ", stage.reason);
}

} // namespace irscope
