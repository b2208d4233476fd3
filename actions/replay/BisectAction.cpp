#include "actions/replay/BisectAction.h"

#include "actions/text/Words.h"
#include "core/support/ShellWords.h"
#include "core/support/Text.h"

#include <array>

namespace irscope {
namespace {

/// A diff over several stages numbers the whole module's lines, so there the text must tell.
size_t rowOf(const Execution &operation, const Diff &diff) {
  const std::string_view start =
      std::string_view(operation.text).substr(0, operation.text.find_first_of("#!{"));
  size_t found = 0;
  for (size_t row = 0; row < diff.rows.size(); ++row)
    if (const DiffLine &after = diff.rows[row].after;
        trim(after.text).starts_with(start) &&
        (after.number == operation.line || (found == 0 && diff.rows[row].kind != RowKind::Same)))
      found = row;
  return found;
}

std::string commandOn(const TraceNames &names, const std::string &name,
                      std::vector<std::string> words) {
  // Standard input cannot be read again.
  const bool isNamed = !names.trace.empty() && !names.trace.starts_with('-');
  words.insert(words.begin(), {"irscope", name, isNamed ? names.trace : "TRACE"});
  if (!names.input.empty())
    words.insert(words.end(), {"--input", names.input});
  return commandLineOf(words);
}

} // namespace

Result<Answer<BisectReport>> findCulprit(const Trace &trace, BisectRequest request,
                                         const std::stop_token &stop) {
  request.replay.compile.stop = stop;
  BisectReport report{TRY(bisect(trace, request)), request.byTime, !request.expected.empty(),
                      request.replay};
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

std::string replayCommandOf(const BisectReport &report, const TraceNames &names) {
  const Culprit &culprit = *report.decisive().culprit;
  std::vector<std::string> words = argumentsOf(culprit);
  words.insert(words.begin(), std::to_string(culprit.firstBad));
  const CompileRequest &asked = report.asked.compile;
  for (const std::string &file : asked.parameterFiles)
    words.insert(words.end(), {"--parameters", file});
  if (!asked.architecture.empty())
    words.insert(words.end(), {"--arch", asked.architecture});
  if (!asked.frontEnd.empty())
    words.insert(words.end(), {"--front-end", commandLineOf(asked.frontEnd)});
  return commandOn(names, "replay", std::move(words));
}

std::optional<CulpritChange> changeOf(const Trace &trace, const Culprit &culprit,
                                      const TraceNames &names) {
  Result<Diff> diff = diffOfCulprit(trace, culprit);
  if (!diff || diff->linesAdded + diff->linesRemoved == 0)
    return std::nullopt;
  const int last = culprit.stages.last;
  const size_t row = culprit.operation && culprit.operation->stage == last
                         ? rowOf(culprit.operation->suspects.front().execution, *diff)
                         : 0;
  if (culprit.suspects.size() != 1)
    return CulpritChange{
        fmt::format("What changed from stage {} to stage {}", diffStartOf(culprit), last),
        std::move(*diff),
        commandOn(names, "diff", {std::to_string(diffStartOf(culprit)), std::to_string(last)}),
        row};
  const Stage &stage = trace.stages()[last - 1];
  return CulpritChange{fmt::format("What {} changed in {} (line {} of the log)",
                                   describePass(stage.pass, stage.argument), describeUnit(stage),
                                   stage.line),
                       std::move(*diff), commandOn(names, "diff", {std::to_string(last)}), row};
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
