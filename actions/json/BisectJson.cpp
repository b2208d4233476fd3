#include "actions/json/ComparisonJson.h"
#include "actions/json/LaunchesJson.h"
#include "actions/json/OperationJson.h"
#include "actions/replay/BisectAction.h"
#include "actions/text/DiffFormat.h"

namespace irscope {
namespace {

Json costToJson(const StageCost &cost) {
  return {{"launchCount", cost.launchCount},
          {"milliseconds", orNull(cost.milliseconds)},
          {"instructions", orNull(cost.instructions)},
          {"globalAccesses", orNull(cost.globalAccesses)},
          {"sharedAccesses", orNull(cost.sharedAccesses)},
          {"registers", orNull(cost.registers)},
          {"spillBytes", orNull(cost.spillBytes)},
          {"sharedBytes", orNull(cost.sharedBytes)},
          {"dynamicSharedBytes", cost.dynamicSharedBytes}};
}

Json checksToJson(const std::vector<StageCheck> &stages) {
  Json list = Json::array();
  for (const StageCheck &stage : stages)
    list.push_back({{"index", stage.index},
                    {"status", nameOf(stage.status)},
                    {"clearance", nameOf(stage.clearance)},
                    {"sameAs", stage.sameAs},
                    {"reason", stringOrNull(stage.reason)},
                    {"approximations", messagesOf(stage.caveats)},
                    {"cost", stage.cost ? costToJson(*stage.cost) : Json()}});
  return list;
}

Json culpritToJson(const Trace &trace, const Culprit &culprit) {
  const auto stageOrNull = [&](int index) {
    return index > 0 ? stageToJson(trace.stages()[index - 1]) : Json();
  };
  Json suspects = Json::array();
  for (const int index : culprit.suspects)
    suspects.push_back(stageOrNull(index));
  const Result<Diff> diff = diffOfCulprit(trace, culprit);
  return {{"status", nameOf(culprit.status)},
          {"reason", stringOrNull(culprit.reason)},
          {"suspects", suspects},
          {"wrapper", stageOrNull(culprit.wrapper)},
          {"wrapperIsLikely", culprit.wrapperIsLikely},
          {"lastGood", orNull(culprit.lastGood)},
          {"firstBad", culprit.firstBad},
          {"arguments", argumentsOf(culprit)},
          {"permitted", stringOrNull(culprit.permitted)},
          {"operation", culprit.operation ? wrongOperationToJson(*culprit.operation) : Json()},
          {"undefined", culprit.isUndefined},
          {"comparison",
           culprit.differences.agreement ? comparisonToJson(culprit.differences) : Json()},
          {"diff", diff ? Json(formatUnified(*diff, {})) : Json()}};
}

Json driftToJson(const Drift &drift) {
  return {{"lastIdentical", drift.lastIdentical},
          {"first", drift.first},
          {"changed", drift.deviation.changedCount},
          {"elements", drift.deviation.elementCount},
          {"largestError", drift.deviation.largestError},
          {"largestRelativeError", drift.deviation.largestRelativeError},
          {"largestUlps", drift.deviation.largestUlps},
          {"largestAt", drift.largestAt}};
}

Json inputsToJson(const InputCounts &counts) {
  return {{"tried", counts.tried},
          {"dropped", counts.dropped},
          {"changedBlocks", counts.changedBlocks},
          {"reachedBlocks", counts.reachedBlocks}};
}

/// Sets the fields that say what an answer leaves open and rests on.
void addLimits(Json &object, const std::vector<StageCheck> &stages, const Caveats &others) {
  Json unchecked = Json::array();
  Caveats caveats;
  for (const auto &[range, passCount, doubt] : rangesOf(stages, Clearance::Unchecked)) {
    unchecked.push_back({{"first", range.first},
                         {"last", range.last},
                         {"passCount", passCount},
                         {"kind", nameOf(doubt.kind)},
                         {"reason", describe(doubt)},
                         {"remedy", doubt.remedy}});
    addCaveat(caveats, {doubt.kind, fmt::format("Passes went unchecked: {}.", describe(doubt))});
  }
  addCaveats(caveats, others);
  object["unchecked"] = std::move(unchecked);
  object["caveats"] = caveatsToJson(caveats);
  object["notes"] = messagesOf(caveats);
}

Json entryToJson(const Trace &trace, const EntryBisection &entry) {
  Json passing = Json::array();
  for (const StageRange &range : entry.passing)
    passing.push_back({{"first", range.first}, {"last", range.last}});
  Json object{{"outcome", nameOf(entry.outcome)},
              {"first", entry.culprit ? Json(entry.culprit->stages.first) : Json()},
              {"last", entry.culprit ? Json(entry.culprit->stages.last) : Json()},
              {"summary", entry.summary},
              {"entry", stringOrNull(entry.entry)},
              {"compilation", entry.compilation},
              {"launch", entry.launches.empty()
                             ? Json()
                             : recordedLaunchToJson(trace.launches()[entry.launches.front() - 1])},
              {"launches", entry.launches},
              {"reference", orNull(entry.reference)},
              {"culprit", entry.culprit ? culpritToJson(trace, *entry.culprit) : Json()},
              {"passing", passing},
              {"drift", entry.drift ? driftToJson(*entry.drift) : Json()},
              {"inputs", inputsToJson(entry.reference ? entry.inputs : InputCounts{.tried = 0})},
              {"stages", checksToJson(entry.stages)}};
  addLimits(object, entry.stages, entry.caveats);
  return object;
}

} // namespace

std::string toJson(const Trace &trace, const BisectReport &report) {
  const Bisection &bisection = report.bisection;
  Json entries = Json::array();
  for (const EntryBisection &entry : bisection.entries)
    entries.push_back(entryToJson(trace, entry));
  Json document = entries.front();
  document["outcome"] = nameOf(bisection.outcome);
  document["summary"] = bisection.summary;
  addLimits(document, bisection.stages, bisection.caveats);
  document["inputs"] = inputsToJson(inputCountsOf(bisection));
  document["stages"] = checksToJson(bisection.stages);
  document["entries"] = std::move(entries);
  document["device"] = stringOrNull(bisection.device);
  document["deviceDescription"] = stringOrNull(bisection.deviceDescription);
  document["runCount"] = bisection.runCount;
  document["cachedCount"] = bisection.cachedCount;
  return serialized(document);
}

std::string failedBisectionToJson(const Error &error) {
  return serialized({{"outcome", nameOf(BisectOutcome::Inconclusive)},
                     {"first", nullptr},
                     {"last", nullptr},
                     {"status", "error"},
                     {"summary", error.message},
                     {"stages", Json::array()},
                     {"unchecked", Json::array()},
                     {"caveats", Json::array()}});
}

} // namespace irscope
