#include "core/query/history/StageScope.h"

#include "core/ir/IrLanguage.h"
#include "core/support/Text.h"

#include <unordered_set>

namespace irscope {

std::vector<std::string_view> scopeOf(const History &history, const Stage &stage) {
  std::vector<std::string_view> names;
  std::unordered_set<std::string_view> seen;
  const auto add = [&](std::string_view name) {
    if (!name.empty() && seen.insert(name).second)
      names.push_back(name);
  };
  for (std::string_view rest = stage.symbol; !rest.empty(); takePrefix(rest, ", ")) {
    const std::string_view name =
        irLanguage(stage.language).nestsOperations() ? rest : rest.substr(0, rest.find(", "));
    add(name);
    rest.remove_prefix(name.size());
  }
  for (const SymbolId subject : history.subjectsOf(stage.index))
    for (SymbolId id = subject; id != noSymbol; id = history.symbols()[id].parent)
      add(history.symbols()[id].symbol);
  return names;
}

SymbolId topLevelOf(const History &history, SymbolId tracked) {
  const std::vector<TrackedSymbol> &symbols = history.symbols();
  while (symbols[tracked].parent != noSymbol && !symbols[symbols[tracked].parent].isRoot)
    tracked = symbols[tracked].parent;
  return tracked;
}

const std::string &operationAt(const History &history, SymbolId tracked, int stage) {
  const Version *version = history.versionAfter(tracked, stage);
  if (version == nullptr || !version->unit)
    version = &history.symbols()[tracked].versions.front();
  return version->unit->operation;
}

} // namespace irscope
