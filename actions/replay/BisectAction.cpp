#include "actions/replay/BisectAction.h"

#include "actions/text/Words.h"

#include <array>

namespace irscope {

Result<Answer<BisectReport>> findCulprit(const Trace &trace, BisectRequest request,
                                         const std::stop_token &stop) {
  request.replay.compile.stop = stop;
  BisectReport report{TRY(bisect(trace, request)), request.byTime, !request.expected.empty()};
  const BisectOutcome outcome = report.bisection.outcome;
  Caveats caveats = report.bisection.caveats;
  return Answer<BisectReport>{std::move(report),
                              outcome == BisectOutcome::Agree     ? Status::Done
                              : outcome == BisectOutcome::Culprit ? Status::Finding
                                                                  : Status::Incomplete,
                              std::move(caveats)};
}

std::string_view headlineOf(BisectOutcome outcome) {
  constexpr std::array headlines{"Culprit", "Agree", "Partial", "Inconclusive"};
  return headlines[static_cast<size_t>(outcome)];
}

std::optional<CulpritChange> changeOf(const Trace &trace, const Culprit &culprit) {
  Result<Diff> diff = diffOfCulprit(trace, culprit);
  if (!diff || diff->linesAdded + diff->linesRemoved == 0)
    return std::nullopt;
  const int last = culprit.stages.last;
  if (culprit.suspects.size() != 1)
    return CulpritChange{
        fmt::format("What changed from stage {} to stage {}", diffStartOf(culprit), last),
        std::move(*diff), fmt::format("irscope diff TRACE {} {}", diffStartOf(culprit), last)};
  const Stage &stage = trace.stages()[last - 1];
  return CulpritChange{fmt::format("What {} changed in {} (line {} of the log)",
                                   describePass(stage.pass, stage.argument), describeUnit(stage),
                                   stage.line),
                       std::move(*diff), fmt::format("irscope diff TRACE {}", last)};
}

std::optional<ReferenceRun> referenceFor(const Culprit &culprit) {
  if (culprit.status != StageStatus::Differs || !culprit.lastGood)
    return std::nullopt;
  // A bisection numbers the first pass's input 0, though only `--input` makes that a stage.
  if (*culprit.lastGood == 0)
    return ReferenceRun{culprit.stages.first, Side::Before, culprit.differences.allowances};
  return ReferenceRun{*culprit.lastGood, Side::After, culprit.differences.allowances};
}

} // namespace irscope
