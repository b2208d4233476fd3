#include "app/irscope/StageReport.h"

#include "core/ir/Demangle.h"

#include <nlohmann/json.hpp>

namespace irscope {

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

Json diagnosticToJson(const Diagnostic &diagnostic) {
  return {{"severity", diagnostic.severity},
          {"message", diagnostic.message},
          {"stage", diagnostic.stage ? Json(*diagnostic.stage) : Json()},
          {"location", stringOrNull(diagnostic.location)},
          {"line", diagnostic.line},
          {"text", diagnostic.text}};
}

Json originToJson(LineOrigin origin) {
  return {{"stage", origin.stage},
          {"cause", origin.cause == Cause::Pass         ? "pass"
                    : origin.cause == Cause::FirstSight ? "first-sight"
                                                        : "uncertain"}};
}

} // namespace irscope
