#include "core/trace/ProgramState.h"

#include <algorithm>
#include <span>
#include <unordered_set>
#include <utility>

namespace irscope {

bool ProgramState::splice(const DumpRecord &dump) {
  const UnitPath &path = dump.path;
  if (!dump.unit)
    return true;
  if (path.empty()) {
    trees_ = {dump.unit};
    looseTrees_ = decltype(looseTrees_)();
    hasRoot_ = true;
    margins_ = dump.margins;
    return true;
  }
  if (path == UnitPath{static_cast<uint32_t>(trees_.size())})
    trees_.emplace_back();
  else if (!at(path))
    return false;

  for (const uint32_t tree : takenInBy(dump))
    setLoose(tree, nullptr);
  if (path.size() == 1 && (!hasRoot_ || path.front() != 0))
    setLoose(path.front(), dump.unit);

  UnitPtr *slot = &trees_[path.front()];
  for (const uint32_t child : std::span(path).subspan(1)) {
    // Stored units are shared, so a parent is copied once and from then on edited in place.
    const auto parent =
        (*slot)->id == 0 ? std::const_pointer_cast<Unit>(*slot) : std::make_shared<Unit>(**slot);
    parent->id = 0;
    *slot = parent;
    slot = &parent->children[child];
  }
  *slot = dump.unit;
  return true;
}

void ProgramState::setLoose(uint32_t tree, const UnitPtr &unit) {
  const UnitPtr old = std::exchange(trees_[tree], unit);
  if (old && unit && old->operation == unit->operation && old->symbol == unit->symbol)
    return;
  if (old)
    looseTrees_[old->familyKey()].erase(tree);
  if (unit)
    looseTrees_[unit->familyKey()].insert(tree);
}

std::vector<uint32_t> ProgramState::takenInBy(const DumpRecord &dump) const {
  if (looseTrees_.empty() || !dump.unit->has(Unit::Container))
    return {};
  std::unordered_set<std::string> shown;
  std::vector<uint32_t> taken;
  for (const UnitPtr &child : dump.unit->children)
    forEachUnit(child, {}, [&](const UnitPtr &unit, const UnitPath &) {
      const auto loose = looseTrees_.find(unit->familyKey());
      if (loose != looseTrees_.end() && shown.insert(loose->first).second)
        taken.insert(taken.end(), loose->second.begin(), loose->second.end());
    });
  std::erase(taken, dump.path.front());
  std::ranges::sort(taken);
  return taken;
}

UnitPtr ProgramState::at(const UnitPath &path) const {
  if (path.empty())
    return hasRoot_ ? trees_.front() : nullptr;
  const std::vector<UnitPtr> *siblings = &trees_;
  UnitPtr unit;
  for (const uint32_t index : path) {
    if (index >= siblings->size() || !(*siblings)[index])
      return nullptr;
    unit = (*siblings)[index];
    siblings = &unit->children;
  }
  return unit;
}

std::vector<UnitPtr> ProgramState::looseUnits() const {
  std::vector<UnitPtr> loose(trees_.begin() + (hasRoot_ ? 1 : 0), trees_.end());
  std::erase(loose, nullptr);
  return loose;
}

} // namespace irscope
