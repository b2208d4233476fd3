#include "actions/json/JsonFields.h"
#include "actions/stages/FlowAction.h"
#include "actions/stages/LineAction.h"

namespace irscope {
namespace {

Json linesToJson(const std::vector<NumberedLine> &lines) {
  Json list = Json::array();
  for (const auto &[number, text] : lines)
    list.push_back({{"line", number}, {"text", text}});
  return list;
}

Json counterpartsToJson(const std::optional<Counterparts> &counterparts) {
  if (!counterparts)
    return nullptr;
  return {{"stage", counterparts->stage},
          {"basis", nameOf(counterparts->basis)},
          {"lines", linesToJson(counterparts->lines)}};
}

} // namespace

std::string toJson(const LineReport &report) {
  const SourceLocation location = report.location.value_or(SourceLocation());
  Json frames = Json::array();
  for (size_t i = 0; const SourceFrame &frame : location.frames)
    frames.push_back({{"file", frame.file},
                      {"line", frame.line},
                      {"column", frame.column == 0 ? Json() : Json(frame.column)},
                      {"text", orNull(report.sourceLines[i++])}});
  Json ptx = report.ptx ? Json::array() : Json();
  for (const auto &[module, lines] : report.ptx.value_or(std::vector<PtxOfLine>()))
    ptx.push_back({{"module", stringOrNull(module)}, {"lines", linesToJson(lines)}});
  return serialized(
      {{"stage", stageToJson(report.stage)},
       {"line", report.line.number},
       {"text", report.line.text},
       {"source", location.frames.empty() ? Json() : Json(location.place().fileAndLine())},
       {"name", stringOrNull(location.name)},
       {"frames", std::move(frames)},
       {"inferred", report.isInferred},
       {"before", counterpartsToJson(report.before)},
       {"after", counterpartsToJson(report.after)},
       {"ptx", std::move(ptx)}});
}

std::string toJson(const FlowReport &report) {
  Json blocks = Json::array();
  for (const StageFlow::Block &block : report.flow.blocks)
    blocks.push_back({{"name", block.name},
                      {"change", nameOf(block.change)},
                      {"earlierName", stringOrNull(block.earlierName)},
                      {"firstLine", block.firstLine},
                      {"lastLine", block.lastLine},
                      {"operationCount", block.operations.size()},
                      {"source", stringOrNull(block.source)},
                      {"count", orNull(block.count)}});
  Json edges = Json::array();
  for (const StageFlow::Edge &edge : report.flow.edges)
    edges.push_back({{"from", edge.from},
                     {"to", edge.to},
                     {"label", stringOrNull(edge.label)},
                     {"change", nameOf(edge.change)},
                     {"assumed", edge.isAssumed},
                     {"count", orNull(edge.count)}});
  return serialized({{"stage", stageToJson(report.stage)},
                     {"function", report.flow.function},
                     {"functions", report.flow.functions},
                     {"compared", report.flow.whyNotCompared.empty()},
                     {"blocks", std::move(blocks)},
                     {"edges", std::move(edges)},
                     {"runError", report.runError ? Json(report.runError->message) : Json()}});
}

} // namespace irscope
