#include "actions/json/JsonFields.h"

#include "core/ir/Demangle.h"
#include "core/query/diff/Hunks.h"

#include <array>
#include <span>

namespace irscope {
namespace {

Json lineToJson(const DiffLine &line) {
  if (line.number == 0)
    return nullptr;
  Json marks = Json::array();
  for (const ByteRange mark : line.marks)
    marks.push_back({mark.begin, mark.end});
  return {{"line", line.number},
          {"text", line.text},
          {"marks", marks},
          {"source", stringOrNull(line.source)}};
}

} // namespace

std::string serialized(const Json &document) {
  return document.dump(2, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Json stringOrNull(std::string_view text) {
  return text.empty() ? Json() : Json(text);
}

Json stageToJson(const Stage &stage) {
  return {{"index", stage.index},
          {"pass", stage.pass},
          {"argument", stringOrNull(stage.argument)},
          {"operation", stringOrNull(stage.operation)},
          {"symbol", stringOrNull(stage.symbol)},
          {"line", stage.line},
          {"verdict", nameOf(stage.verdict)},
          {"reason", stringOrNull(stage.reason)},
          {"failed", stage.failed},
          {"cosmetic", stage.cosmetic},
          {"wrapper", stage.wrapper},
          {"parent", stage.parent == 0 ? Json() : Json(stage.parent)},
          {"compilation", stage.compilation},
          {"language", nameOf(stage.language)},
          {"options", stringOrNull(stage.options)},
          {"demangled", stringOrNull(demangle(stage.symbol))}};
}

Json diagnosticsToJson(const std::vector<Diagnostic> &diagnostics) {
  Json list = Json::array();
  for (const Diagnostic &diagnostic : diagnostics)
    list.push_back({{"severity", diagnostic.severity},
                    {"message", diagnostic.message},
                    {"stage", orNull(diagnostic.stage)},
                    {"location", stringOrNull(diagnostic.location)},
                    {"line", diagnostic.line},
                    {"text", diagnostic.text}});
  return list;
}

Json caveatsToJson(const Caveats &caveats) {
  Json list = Json::array();
  for (const Caveat &caveat : caveats)
    list.push_back({{"kind", nameOf(caveat.kind)}, {"message", caveat.message}});
  return list;
}

Json diffToJson(const Diff &diff, int context) {
  constexpr std::array kindNames{"same", "removed", "added", "modified"};
  Json hunks = Json::array();
  for (const Hunk hunk : findHunks(diff, context)) {
    Json &rows = hunks.emplace_back(Json::array());
    for (const DiffRow &row : std::span(diff.rows).subspan(hunk.begin, hunk.end - hunk.begin))
      rows.push_back({{"kind", kindNames[static_cast<size_t>(row.kind)]},
                      {"before", lineToJson(row.before)},
                      {"after", lineToJson(row.after)}});
  }
  return {{"added", diff.linesAdded},
          {"removed", diff.linesRemoved},
          {"coarse", diff.coarse},
          {"hunks", hunks}};
}

} // namespace irscope
