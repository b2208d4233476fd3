#include "actions/json/OperationJson.h"

#include "actions/replay/OriginAction.h"

namespace irscope {
namespace {

Json executionToJson(const Execution &execution) {
  Json operands = Json::array();
  for (const auto &[name, value] : execution.operands)
    operands.push_back({{"name", stringOrNull(name)}, {"value", value}});
  const bool inKernel = execution.thread && execution.thread->launch != 0;
  return {{"line", execution.line != 0 ? Json(execution.line) : Json()},
          {"text", execution.text},
          {"source", stringOrNull(execution.source)},
          {"operands", operands},
          {"address", stringOrNull(execution.address)},
          {"value", stringOrNull(execution.value)},
          {"launch", inKernel ? Json(execution.thread->launch) : Json()},
          {"block", inKernel ? Json(execution.thread->block) : Json()},
          {"thread", inKernel ? Json(execution.thread->thread) : Json()},
          {"iteration", orNull(execution.iteration)}};
}

} // namespace

Json wrongOperationToJson(const WrongOperation &operation) {
  Json candidates = Json::array();
  for (const auto &[execution, expected, repair] : operation.suspects) {
    candidates.push_back(executionToJson(execution));
    candidates.back()["expected"] = stringOrNull(expected);
    candidates.back()["repair"] = stringOrNull(repair);
  }
  Json object = candidates.front();
  object["stage"] = operation.stage;
  object["sure"] = operation.isSure;
  object["conflict"] = operation.isConflict;
  object["element"] = stringOrNull(operation.element);
  object["guard"] = operation.guard ? executionToJson(*operation.guard) : Json();
  object["candidates"] = std::move(candidates);
  return object;
}

std::string toJson(const OriginReport &report) {
  const Chain &chain = report.chain;
  Json links = Json::array();
  for (const auto &[execution, role, depth, count] : chain.links) {
    links.push_back(executionToJson(execution));
    links.back().update({{"role", nameOf(role)}, {"depth", depth}, {"count", count}});
  }
  return serialized({{"stage", report.stage},
                     {"element", chain.element},
                     {"value", chain.value},
                     {"stored", chain.isStored},
                     {"guard", chain.guard ? executionToJson(*chain.guard) : Json()},
                     {"chain", links},
                     {"caveats", caveatsToJson(chain.caveats)}});
}

} // namespace irscope
