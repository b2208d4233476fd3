#include "core/query/history/StageScope.h"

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
        stage.language == Language::Mlir ? rest : rest.substr(0, rest.find(", "));
    add(name);
    rest.remove_prefix(name.size());
  }
  for (const PartId subject : history.subjectsOf(stage.index))
    for (PartId id = subject; id != noPart; id = history.parts()[id].parent)
      add(history.parts()[id].symbol);
  return names;
}

PartId topLevelOf(const History &history, PartId part) {
  const std::vector<Part> &parts = history.parts();
  while (parts[part].parent != noPart && !parts[parts[part].parent].isRoot)
    part = parts[part].parent;
  return part;
}

const std::string &operationAt(const History &history, PartId part, int stage) {
  const Version *version = history.versionAfter(part, stage);
  if (version == nullptr || !version->unit)
    version = &history.parts()[part].versions.front();
  return version->unit->operation;
}

} // namespace irscope
