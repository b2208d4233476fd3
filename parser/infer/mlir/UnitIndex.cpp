#include "parser/infer/mlir/UnitIndex.h"

#include <fmt/core.h>

#include <algorithm>

namespace irscope {
namespace {

// A key holds no space, so these names are apart from keys and from each other.
constexpr const char *withSymbolsName = "with symbols";

std::string familyName(const Unit &unit) {
  return "family " + unit.familyKey();
}

std::string folderName(const Unit &unit, std::string_view folder) {
  return fmt::format("folder {} {}", unit.key(), folder);
}

bool namesSymbols(const Unit &unit) {
  return std::ranges::any_of(unit.children, [](const UnitPtr &child) {
    return !child->symbol.empty() || namesSymbols(*child);
  });
}

} // namespace

bool UnitIndex::isModuleWithSymbols(const Unit &unit) {
  return unit.isModule() && unit.symbol.empty() && namesSymbols(unit);
}

void UnitIndex::splice(const DumpRecord &dump, const std::string &folder) {
  if (dump.path.empty())
    paths_.reset();
  else if (dump.path == UnitPath{static_cast<uint32_t>(state_.trees().size())})
    looseFolders_[dump.path.front()] = folder;
  if (!paths_) {
    state_.splice(dump);
    return;
  }
  for (const uint32_t tree : state_.takenInBy(dump))
    setListed({tree}, false);
  setListed(dump.path, false);
  state_.splice(dump);
  setListed(dump.path, true);
  for (UnitPath outer = dump.path; outer.pop_back(), !outer.empty();)
    listener_(state_.at(outer)->key(), outer);
}

const UnitIndex::Paths &UnitIndex::lookUp(const std::string &name) {
  if (!paths_) {
    paths_.emplace();
    for (uint32_t tree = 0; tree < state_.trees().size(); ++tree)
      setListed({tree}, true);
  }
  return (*paths_)[name];
}

const UnitIndex::Paths &UnitIndex::inFamilyOf(const Unit &unit) {
  return lookUp(familyName(unit));
}

const UnitIndex::Paths &UnitIndex::modulesWithSymbols() {
  return lookUp(withSymbolsName);
}

std::optional<UnitPath> UnitIndex::inFolder(const Unit &unit, const std::string &folder) {
  const std::string_view inRoot =
      std::string_view(folder).substr(std::min(folder.find('/'), folder.size()));
  for (const std::string_view name : {inRoot, std::string_view(folder)})
    if (const Paths &found = lookUp(folderName(unit, name)); !found.empty())
      return *found.begin();
  return std::nullopt;
}

/// Within the root, it leaves out the root's own folder.
std::string UnitIndex::folderOf(const UnitPath &path) const {
  std::string folder;
  for (UnitPath outer = path; outer.size() > 1; outer.pop_back()) {
    const UnitPtr unit = state_.at(outer);
    std::string operation = unit->operation;
    std::ranges::replace(operation, '.', '_');
    folder = fmt::format("/{}{}_{}{}", unit->isModule() ? "builtin_" : "", operation,
                         unit->symbol.empty() ? "no-symbol-name" : unit->symbol, folder);
  }
  return state_.hasRoot() && path.front() == 0 ? folder : looseFolders_.at(path.front()) + folder;
}

/// Enters or removes the unit at `path` and all that it holds.
void UnitIndex::setListed(const UnitPath &path, bool listed) {
  const UnitPtr outer = state_.at(path);
  if (!outer)
    return;
  forEachUnit(outer, path, [&](const UnitPtr &unit, const UnitPath &place) {
    const auto list = [&](const std::string &name) {
      if (listed)
        (*paths_)[name].insert(place);
      else
        (*paths_)[name].erase(place);
    };
    const std::string key = unit->key();
    list(key);
    list(familyName(*unit));
    if (place.size() == 1 && (!listed || isModuleWithSymbols(*unit)))
      list(withSymbolsName);
    if (byFolder_)
      list(folderName(*unit, folderOf(place)));
    listener_(key, place);
  });
}

} // namespace irscope
