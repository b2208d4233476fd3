#include "replay/bisect/Combination.h"

#include "replay/bisect/Tally.h"
#include "replay/bisect/Wording.h"

#include <algorithm>
#include <array>
#include <span>

namespace irscope::bisection {
namespace {

/// The least comes first.
std::array<int, 3> rankOf(const EntryAnswer &answer) {
  const EntryBisection &found = answer.bisection;
  if (found.culprit)
    return {found.culprit->permitted.empty() ? -1 : 0, found.culprit->firstBad,
            -found.culprit->stages.first};
  return {answer.entry.isPiece || answer.isNested ? 3
          : found.reference                       ? 1
                                                  : 2,
          found.outcome == BisectOutcome::Agree,
          hasCaveat(found.caveats, CaveatKind::SharedLowering) ? -1 : answer.refusal.has_value()};
}

using Clearances = std::map<int, const StageCheck *>;

/// The gravest of what the entries of one kind say of each pass.
Clearances gravestOf(const std::vector<EntryAnswer> &answers, bool ofNested, bool ofPieces) {
  Clearances gravest;
  for (const EntryAnswer &answer : answers)
    for (const StageCheck &stage : answer.bisection.stages) {
      if (answer.isNested != ofNested || answer.entry.isPiece != ofPieces ||
          stage.clearance == Clearance::Needless)
        continue;
      const StageCheck *&known = gravest.try_emplace(stage.index, &stage).first->second;
      if (stage.clearance > known->clearance)
        known = &stage;
    }
  return gravest;
}

/// Where the whole cannot clear a pass that ran on a piece alone, the piece has the last word.
Clearances withPieces(Clearances clearances, const Clearances &pieces) {
  for (const auto &[index, piece] : pieces) {
    const StageCheck *&whole = clearances.try_emplace(index, piece).first->second;
    if (whole->clearance == Clearance::Unchecked || piece->clearance == Clearance::Blamed)
      whole = piece;
  }
  return clearances;
}

std::vector<StageCheck> mergedStages(const std::vector<EntryAnswer> &answers) {
  std::map<int, StageCheck> stages;
  for (const EntryAnswer &answer : answers)
    for (const StageCheck &stage : answer.bisection.stages) {
      StageCheck &known = stages.try_emplace(stage.index, stage).first->second;
      if (!hasRun(known.status) && hasRun(stage.status))
        known = stage;
    }
  const auto clearancesOf = [&](bool ofNested) {
    return withPieces(gravestOf(answers, ofNested, /*ofPieces=*/false),
                      gravestOf(answers, ofNested, /*ofPieces=*/true));
  };
  const Clearances clearances = withPieces(clearancesOf(false), clearancesOf(true));

  std::vector<StageCheck> list;
  list.reserve(stages.size());
  for (auto &[index, stage] : stages) {
    const auto found = clearances.find(index);
    stage.clearance = found == clearances.end() ? Clearance::Needless : found->second->clearance;
    stage.doubt = found == clearances.end() ? Doubt() : found->second->doubt;
    list.push_back(std::move(stage));
  }
  return list;
}

/// Made-up tensors, and results that are not those of the real run or of the interpreter.
bool concernsLaunch(const EntryBisection &entry, const Caveat &caveat) {
  return !entry.launches.empty() &&
         (caveat.kind == CaveatKind::SharedLowering || caveat.kind == CaveatKind::StandIn ||
          caveat.kind == CaveatKind::WeakInputs);
}

std::string describeEntries(const std::vector<EntryAnswer> &answers) {
  std::set<std::string> names;
  for (const EntryAnswer &answer : answers)
    if (answer.bisection.reference && !answer.entry.isPiece && !answer.isNested)
      names.insert(answer.bisection.entry);
  if (names.size() > 1)
    return fmt::format("{} entries", names.size());
  return names.empty() ? "pieces of the program" : spell(*names.begin());
}

} // namespace

Bisection combine(const Trace &trace, std::vector<EntryAnswer> answers, bool byTime) {
  const auto decisive = std::ranges::min_element(answers, {}, rankOf);
  std::rotate(answers.begin(), decisive, decisive + 1);
  const EntryBisection &first = answers.front().bisection;
  Bisection bisection{
      .outcome = first.outcome, .summary = first.summary, .stages = mergedStages(answers)};
  if (!first.culprit && answers.size() > 1) {
    bisection.outcome = outcomeOf(bisection.stages);
    // With no pass in doubt, a file of IR is still not something to agree about.
    if (std::ranges::none_of(answers, [](const EntryAnswer &answer) {
          return answer.bisection.outcome != BisectOutcome::Inconclusive;
        }))
      bisection.outcome = BisectOutcome::Inconclusive;
    if (bisection.outcome != BisectOutcome::Inconclusive ||
        first.outcome != BisectOutcome::Inconclusive)
      bisection.summary = summaryOf(trace, bisection.stages, describeEntries(answers), byTime) +
                          (first.outcome == BisectOutcome::Inconclusive ? ' ' + first.summary : "");
  }
  bisection.caveats = first.caveats;
  for (const EntryAnswer &other : std::span(answers).subspan(first.culprit ? answers.size() : 1))
    for (const Caveat &caveat : other.bisection.caveats)
      if (caveat.kind == CaveatKind::Rounding || concernsLaunch(other.bisection, caveat))
        addCaveat(
            bisection.caveats,
            {caveat.kind, fmt::format("{}: {}", spell(other.bisection.entry), caveat.message)});
  for (EntryAnswer &answer : answers)
    bisection.entries.push_back(std::move(answer.bisection));
  return bisection;
}

void continueWith(const Trace &trace, EntryBisection &answer, EntryBisection rest) {
  const int start = rest.stages.front().index;
  auto own = std::ranges::find(answer.stages, start, &StageCheck::index);
  answer.stages.erase(own + 1, answer.stages.end());
  own->status = rest.stages.front().status;
  own->reason = rest.stages.front().reason;
  answer.stages.insert(answer.stages.end(), rest.stages.begin() + 1, rest.stages.end());
  answer.passing.insert(answer.passing.end(), rest.passing.begin(), rest.passing.end());
  answer.inputs.tried += rest.inputs.tried - 1;
  answer.inputs.dropped += rest.inputs.dropped;
  // Only a permitted difference lets the search go on. The first one stands until a fault is found.
  if (answer.culprit) {
    const bool isFault = rest.culprit && rest.culprit->permitted.empty();
    const Culprit minor = isFault ? *answer.culprit : rest.culprit.value_or(Culprit());
    for (StageCheck &stage : answer.stages)
      if (std::ranges::binary_search(minor.suspects, stage.index))
        stage.clearance = Clearance::Cleared;
    if (isFault)
      answer.caveats.clear();
    if (rest.culprit)
      answer.caveats.push_back(
          {CaveatKind::Rounding,
           fmt::format("The results also change at stage {}, as fast-math permits: {}.",
                       minor.firstBad, minor.reason)});
    if (!isFault)
      return;
  }
  addCaveats(answer.caveats, rest.caveats);
  answer.culprit = std::move(rest.culprit);
  if (answer.culprit) {
    answer.outcome = rest.outcome;
    answer.summary = std::move(rest.summary);
    answer.reference = rest.reference;
    return;
  }
  answer.outcome = outcomeOf(answer.stages);
  if (answer.outcome != BisectOutcome::Inconclusive)
    answer.summary = summaryOf(trace, answer.stages, spell(answer.entry), /*byTime=*/false);
}

} // namespace irscope::bisection
