#include "replay/bisect/Obstacles.h"

#include "replay/bisect/Clearance.h"
#include "replay/bisect/Doubts.h"
#include "replay/bisect/Wording.h"

#include <algorithm>

namespace irscope::bisection {
namespace {

bool ranNoPass(const Trace &trace) {
  return trace.recording() && trace.stages().size() == 1 &&
         trace.stages().front().pass == noDumpPass;
}

} // namespace

std::optional<Doubt> findObstacle(const StageSpan &compilation, const Entry &entry,
                                  const ProbeLog &probes, bool byTime) {
  const std::string name = spell(entry.signature.entry);
  // With no input, the first pass may be what broke every stage.
  const std::string orInput =
      compilation.input || compilation.startsAtResult || isInput(*compilation.stages.front())
          ? ""
          : ", or see whether the first pass is to blame with --input FILE";
  if (!probes.reference) {
    const auto worst = std::ranges::max_element(
        probes.results, {}, [](const auto &result) { return result ? 1 + result->ran() : 0; });
    if (worst == probes.results.end() || !*worst)
      return Doubt{CaveatKind::CannotRun, fmt::format("no stage of {} can be run", name),
                   std::string(frontEndRemedy)};
    const RunResult &result = **worst;
    return Doubt{result.ran() ? CaveatKind::EntryNotRun : CaveatKind::CannotRun,
                 fmt::format("no stage of {} {}. At {}: {}", name,
                             result.ran() ? "runs to its end on these inputs" : "can be run",
                             stageName(probes.indexAt(worst - probes.results.begin())),
                             result.reason),
                 result.status == StageStatus::Fault && !compilation.launches.empty() &&
                         !compilation.startsAtResult
                     ? "fix that operation, which is probably the bug unless --arg or --grid has "
                       "changed the launch"
                 : result.ran() ? inputsRemedy(result) + orInput
                                : std::string(frontEndRemedy)};
  }
  const RunResult &first = *probes.results[*probes.reference];
  if (first.status == StageStatus::Varies)
    return Doubt{CaveatKind::EntryNotRun,
                 fmt::format("the results of {} vary already at {}, so no pass can be blamed: {}",
                             name, stageName(probes.indexAt(*probes.reference)), first.reason),
                 "allow for that with --rtol, give other inputs with --arg" + orInput};
  // Expected values say what is right, unless they are missed by a pass that had a free hand.
  if (!probes.undefinedBy.empty() &&
      (!probes.hasExpected || (probes.searched.firstBad && probes.searched.lastGood)))
    return Doubt{
        CaveatKind::Undefined,
        fmt::format("{} is undefined on this input, already at {}, so no pass can be blamed for "
                    "changing its results: {}",
                    name, stageName(probes.indexAt(*probes.reference)), probes.undefinedBy),
        (probes.breaksAliasing
             ? "fix that access, or compile with -fno-strict-aliasing and bisect again"
         : entry.signature.arguments.empty()
             ? "fix that operation, which is probably the bug"
             : "fix that operation, which is probably the bug, or give other inputs with --arg") +
            orInput};
  if (!probes.earlierFault.empty())
    return Doubt{CaveatKind::EntryNotRun,
                 fmt::format("{} faults on these inputs once its parallel loops run in order, as "
                             "at {}: {}",
                             name, stageName(probes.indexAt(*probes.searched.lastGood)),
                             probes.earlierFault),
                 "give inputs that suit the program with --arg"};
  if (probes.firstBadIsRight)
    return Doubt{CaveatKind::SharedLowering,
                 fmt::format("the results of {} change at {}, but the new results match Triton's "
                             "interpreter, so the error is in how irscope ran the earlier stages",
                             name, stageName(probes.indexAt(*probes.searched.firstBad))),
                 fmt::format("--from {} checks the later passes",
                             probes.indexAt(*probes.searched.firstBad))};
  if (probes.searched.firstBad || probes.hasExpected || byTime)
    return std::nullopt;
  if (!first.differences.agreement)
    return Doubt{CaveatKind::NothingWritten,
                 fmt::format("{} has no output to compare; no stage that ran faults", name),
                 "name a function that has one with --entry" + orInput};
  if (!probes.written.anything)
    return Doubt{
        CaveatKind::NothingWritten,
        fmt::format("{} writes no output on these inputs, so comparing its stages proves nothing",
                    name),
        "give other inputs with --arg or --seed" + orInput};
  if (probes.written.nanShare == 1)
    return Doubt{
        CaveatKind::NothingWritten,
        fmt::format("all that {} writes is NaN or infinite, so comparing its stages proves nothing",
                    name),
        "give other inputs with --arg" + orInput};
  return std::nullopt;
}

void doubtAll(const Trace &trace, const StageSpan &compilation, const Entry &entry,
              const Doubt &doubt, EntryBisection &answer) {
  answer.outcome = BisectOutcome::Inconclusive;
  // An entry that never ran is not cleared by passes that seem to leave it alone.
  const bool concernsAny =
      entry.isPiece || std::ranges::any_of(compilation.stages, [&](const Stage *stage) {
        return concerns(compilation, entry, *stage);
      });
  for (StageCheck &check : answer.stages) {
    if (check.index == 0)
      continue;
    const Stage &stage = trace.stages()[check.index - 1];
    if (concernsAny ? !concerns(compilation, entry, stage) : isInput(stage))
      continue;
    check.clearance = Clearance::Unchecked;
    check.doubt = concernsAny ? doubtWhateverRuns(compilation, stage).value_or(doubt) : doubt;
  }
}

EntryBisection notStarted(const Trace &trace, const StageSpan &compilation, const Entry &entry,
                          const Error &error) {
  const std::string &name = entry.signature.entry;
  const std::string subject = name.empty() ? "the code" : spell(name);
  EntryBisection answer{
      .entry = name,
      .compilation = compilation.number,
      .summary = ranNoPass(trace)
                     ? "The command ran no pass, so there is nothing to bisect."
                     : sentenceOf(fmt::format("{} went unchecked: {}", subject, error.message))};
  const bool needsOptions = error.kind == ErrorKind::BadInput;
  const StageStatus status = needsOptions                           ? StageStatus::Skipped
                             : error.kind == ErrorKind::Environment ? StageStatus::Error
                                                                    : StageStatus::Unsupported;
  for (const Stage *stage : compilation.stages)
    answer.stages.push_back({stage->index, status, stage->index});
  doubtAll(trace, compilation, entry,
           {CaveatKind::EntryNotRun, fmt::format("{} never ran: {}", subject, error.message),
            needsOptions && !name.empty() ? fmt::format("give those options with --entry {}", name)
            : ranNoPass(trace) ? "check the command: it failed, or it compiled nothing. irscope's "
                                 "own options go before `--`"
            : name.empty()
                ? std::string(frontEndRemedy)
                : "compile it alone, or call it from a function that a replay can start from"},
           answer);
  return answer;
}

EntryBisection tooLarge(const Trace &trace, const StageSpan &compilation, const Entry &entry) {
  const std::string &name = entry.signature.entry;
  const Doubt doubt{
      CaveatKind::EntryNotRun,
      fmt::format("{} takes the emulator too long, so only its dispatches were run here",
                  spell(name)),
      fmt::format("bisect on a GPU, compile for smaller sizes, or give --entry {} to run it anyway",
                  name)};
  EntryBisection answer{
      .entry = name, .compilation = compilation.number, .summary = sentenceOf(doubt.reason)};
  for (const Stage *stage : compilation.stages)
    answer.stages.push_back({stage->index, StageStatus::Skipped, stage->index});
  doubtAll(trace, compilation, entry, doubt, answer);
  return answer;
}

} // namespace irscope::bisection
