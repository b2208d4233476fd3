#include "actions/history/BlameAction.h"
#include "actions/history/CompareAction.h"
#include "actions/history/ExplainAction.h"
#include "actions/history/FindAction.h"
#include "actions/history/StatsAction.h"
#include "actions/json/JsonFields.h"
#include "core/support/Text.h"

#include <array>

namespace irscope {
namespace {

std::string_view nameOf(Cause cause) {
  return cause == Cause::Pass ? "pass" : cause == Cause::FirstSight ? "first-sight" : "uncertain";
}

Json originsToJson(const LineHistory &history) {
  Json origins = Json::array();
  for (const LineOrigin origin : history)
    origins.push_back({{"stage", origin.stage}, {"cause", nameOf(origin.cause)}});
  return origins;
}

Json targetToJson(const DiagnosticTarget &target) {
  return {{"name", target.name},
          {"before", target.side == Side::Before},
          {"line", target.firstLine},
          {"lastLine", target.lastLine},
          {"text", target.text},
          {"enclosing", target.enclosing},
          {"lookalikes", target.lookalikes},
          {"origins", originsToJson(target.origins)},
          {"passedOverBy", target.passedOverBy}};
}

Json breakageToJson(const Breakage &breakage) {
  constexpr std::array doubts{
      "", "broken-input", "unseen-input", "unseen-results", "unseen-passes", "unchecked-rule"};
  return {{"message", stringOrNull(breakage.report.message)},
          {"lines", breakage.report.lines},
          {"function", stringOrNull(breakage.function)},
          {"firstShown", orNull(breakage.firstShown)},
          {"suspects", breakage.suspects},
          {"doubt", stringOrNull(doubts.at(static_cast<size_t>(breakage.doubt)))}};
}

/// `own` has the fields that the first divergence and a place do not share.
Json divergenceToJson(const Divergence &divergence, const Json &own, int context) {
  constexpr std::array kinds{"result",    "first-sight", "only-in-a",
                             "only-in-b", "failure",     "convergence"};
  Json document{{"kind", kinds[static_cast<size_t>(divergence.kind)]}};
  document.update(own);
  document["unitCount"] = divergence.symbolCount;
  Json &units = document["units"] = Json::array();
  for (const SymbolDifference &tracked : divergence.symbols)
    units
        .emplace_back(Json{{"operation", tracked.operation},
                           {"symbol", stringOrNull(tracked.symbol)},
                           {"symbolInB", stringOrNull(tracked.symbolInB)},
                           {"onlyIn", stringOrNull(!tracked.exists[0]   ? "b"
                                                   : !tracked.exists[1] ? "a"
                                                                        : "")}})
        .update(diffToJson(tracked.diff, context));
  return document;
}

} // namespace

std::string toJson(const Explanation &explanation) {
  const auto &crash = explanation.crash;
  const auto &lastGood = explanation.lastGood;
  return serialized(
      {{"failed", orNull(explanation.failed)},
       {"pass", stringOrNull(explanation.pass)},
       {"diagnostics", diagnosticsToJson(explanation.diagnostics)},
       {"history", explanation.history},
       {"wrappers", explanation.wrappers},
       {"operation", explanation.target ? targetToJson(*explanation.target) : Json()},
       {"crash", crash ? Json{{"cause", crash->cause},
                              {"frames", crash->frames},
                              {"command", stringOrNull(crash->command)}}
                       : Json()},
       {"verifier", explanation.breakage ? breakageToJson(*explanation.breakage) : Json()},
       {"lastGood",
        lastGood ? Json{{"stage", lastGood->first}, {"before", lastGood->second == Side::Before}}
                 : Json()},
       {"otherFailures", explanation.otherFailures}});
}

std::string toJson(const CompareReport &report, int context) {
  const std::optional<Divergence> &first = report.comparison.divergence;
  Json renamed = Json::array();
  for (const auto &[operation, symbols] : report.comparison.renames)
    renamed.push_back({{"operation", operation}, {"a", symbols[0]}, {"b", symbols[1]}});
  Json places = report.wanted == Divergences::All ? Json::array() : Json();
  for (const Divergence &place : report.comparison.places)
    places.push_back(divergenceToJson(
        place, {{"a", place.a}, {"b", place.b}, {"inherited", place.inherited}}, context));
  return serialized(
      {{"diverges", first ? Json{{"a", first->a}, {"b", first->b}} : Json()},
       {"difference",
        first ? divergenceToJson(*first, {{"endsAlike", first->endsAlike}}, context) : Json()},
       {"onlyInA", report.unpaired[0]},
       {"onlyInB", report.unpaired[1]},
       {"renamed", std::move(renamed)},
       {"places", std::move(places)}});
}

std::string toJson(const BlameReport &report) {
  Json lines = Json::array();
  for (size_t i = 0; const std::string_view text : splitLines(report.blame.text)) {
    const LineHistory &history = report.blame.lines[i++];
    lines.push_back({{"line", i},
                     {"text", text},
                     {"introduced", history.empty() ? Json() : Json(history.front().stage)},
                     {"changed", history.empty() ? Json() : Json(history.back().stage)},
                     {"origins", originsToJson(history)}});
  }
  return serialized({{"stage", stageToJson(report.stage)}, {"lines", std::move(lines)}});
}

std::string toJson(const std::vector<FoundStage> &found) {
  Json stages = Json::array();
  for (const auto &[stage, sighting] : found)
    stages.push_back({{"index", sighting.stage},
                      {"pass", stage.pass},
                      {"cause", nameOf(sighting.cause)},
                      {"appeared", sighting.appeared},
                      {"disappeared", sighting.disappeared},
                      {"total", sighting.total},
                      {"symbol", stringOrNull(sighting.symbol)},
                      {"newLine", stringOrNull(sighting.newLine)},
                      {"oldLine", stringOrNull(sighting.oldLine)}});
  return serialized({{"stages", std::move(stages)}});
}

std::string toJson(const Trace &trace, const std::vector<StageStats> &stages) {
  Json list = Json::array();
  for (const StageStats &stats : stages)
    list.push_back({{"index", stats.stage},
                    {"pass", trace.stages()[stats.stage - 1].pass},
                    {"total", stats.total},
                    {"dialects", stats.after->dialects},
                    {"operations", stats.after->operations}});
  return serialized({{"stages", std::move(list)}});
}

} // namespace irscope
