#include "replay/run/devices/cuda/ModuleNeeds.h"

#include "replay/run/ptx/Syntax.h"

#include <algorithm>
#include <map>
#include <set>

namespace irscope {
namespace {

using Callees = std::set<std::string_view>;

void study(const ptx::Scope &scope, ModuleNeeds &needs, Callees &callees) {
  for (const auto &item : scope.items) {
    if (const auto *inner = std::get_if<ptx::Scope>(&item))
      study(*inner, needs, callees);
    if (const auto *variable = std::get_if<ptx::Variable>(&item))
      needs.hasVariables |= variable->space == ptx::Space::Global;
    const auto *statement = std::get_if<ptx::Statement>(&item);
    if (statement == nullptr)
      continue;
    needs.hasOpenStack |= statement->opcode == "alloca";
    if (const auto callee =
            std::ranges::find(statement->operands, ptx::Operand::Kind::Name, &ptx::Operand::kind);
        statement->opcode == "call" && callee != statement->operands.end())
      callees.insert(callee->name);
  }
}

/// Takes away functions whose callees have all gone. What stays calls in a circle, or calls a
/// register.
bool hasEndlessCalls(std::map<std::string_view, Callees> calls) {
  for (;;) {
    const auto leaf = std::ranges::find_if(calls, [](auto &each) { return each.second.empty(); });
    if (leaf == calls.end())
      return !calls.empty();
    for (auto &[caller, callees] : calls)
      callees.erase(leaf->first);
    calls.erase(leaf);
  }
}

} // namespace

ModuleNeeds ModuleNeeds::of(std::string_view ptx, const PtxInterface &interface) {
  const auto calls = [&](std::string_view function) {
    return std::ranges::count(interface.externalFunctions, function) > 0;
  };
  ModuleNeeds needs{.usesHeap = calls("malloc") || calls("free"), .prints = calls("vprintf")};
  const Result<ptx::Module> module = ptx::parseModule(ptx);
  if (!module) {
    needs.hasVariables = needs.hasOpenStack = true;
    return needs;
  }
  needs.hasVariables =
      std::ranges::count(module->variables, ptx::Space::Global, &ptx::Variable::space) != 0;
  std::map<std::string_view, Callees> graph;
  for (const ptx::Function &function : module->functions)
    if (Callees &callees = graph[function.name]; function.body)
      study(*function.body, needs, callees);
  for (const ptx::Alias &alias : module->aliases)
    graph[alias.name].insert(alias.function);
  needs.hasOpenStack |= hasEndlessCalls(std::move(graph));
  return needs;
}

} // namespace irscope
