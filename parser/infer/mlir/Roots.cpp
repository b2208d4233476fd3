#include "parser/infer/mlir/Roots.h"

#include <algorithm>
#include <unordered_set>

namespace irscope {
namespace {

bool isModuleDump(const LoggedDump &dump) {
  return dump.body->unit && dump.body->unit->isModule();
}

/// For a log whose spacing says nothing, as with `--mlir-print-local-scope`: a module is the root
/// unless some dump shows one with its name and symbols inside another.
void markByContents(std::span<LoggedDump> dumps) {
  const auto tagsOf = [](const Unit &module) {
    std::vector<std::string> tags;
    for (const UnitPtr &child : module.children)
      if (!child->symbol.empty())
        tags.push_back(module.key() + ' ' + child->familyKey());
    return tags.empty() || !module.symbol.empty() ? std::vector{module.key()} : tags;
  };
  std::unordered_set<std::string> nested;
  std::unordered_set<const Unit *> visited;
  std::unordered_set<const Unit *> holdsModule;
  for (const LoggedDump &dump : dumps)
    if (dump.body->unit && visited.insert(dump.body->unit.get()).second)
      forEachUnit(dump.body->unit, {}, [&](const UnitPtr &unit, const UnitPath &path) {
        if (path.empty() || !unit->isModule())
          return;
        holdsModule.insert(dump.body->unit.get());
        for (std::string &tag : tagsOf(*unit))
          nested.insert(std::move(tag));
      });
  for (LoggedDump &dump : dumps) {
    if (!isModuleDump(dump))
      continue;
    const bool holdsOthers = holdsModule.contains(dump.body->unit.get());
    const auto isNested = [&](const std::string &tag) { return nested.contains(tag); };
    dump.isRoot |= (holdsOthers && dump.body->unit->symbol.empty()) ||
                   std::ranges::none_of(tagsOf(*dump.body->unit), isNested);
  }
}

} // namespace

bool isSurelyRoot(const LoggedDump &dump) {
  return dump.body->hasDefinitions || !dump.header.operation.empty() || !dump.isRun() ||
         (!dump.folder.empty() && dump.folder.str().find('/') == std::string::npos &&
          isModuleDump(dump));
}

bool isAlwaysNested(const LoggedDump &dump) {
  const Unit &unit = *dump.body->unit;
  return unit.operation == "gpu.func" || unit.operation == "spirv.func" ||
         (unit.isModule() && unit.symbol.empty() && !dump.isRoot);
}

void markRoots(std::span<LoggedDump> dumps) {
  bool spacingTells = false;
  for (LoggedDump &dump : dumps) {
    const bool spaced = isModuleDump(dump) && dump.body->spacedLikeRoot;
    dump.isRoot = dump.body->unit && (isSurelyRoot(dump) || spaced);
    spacingTells |= (spaced && dump.isRun()) || !dump.folder.empty();
  }
  if (!spacingTells)
    markByContents(dumps);
}

} // namespace irscope
