#include "core/analysis/mlir/ProgramState.h"

#include <algorithm>
#include <span>
#include <unordered_set>

namespace irscope {

bool ProgramState::splice(const DumpRecord &dump) {
  const UnitPath &path = dump.path;
  if (!dump.unit)
    return true;
  if (path.empty()) {
    trees_ = {dump.unit};
    hasRoot_ = true;
    margins_ = dump.margins;
    return true;
  }
  if (path == UnitPath{static_cast<uint32_t>(trees_.size())})
    trees_.emplace_back();
  else if (!at(path))
    return false;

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
  if (dump.unit->has(Unit::Container))
    takeInLooseUnits(*dump.unit, path.front());
  return true;
}

void ProgramState::takeInLooseUnits(const Unit &container, uint32_t ownTree) {
  if (trees_.size() == 1)
    return;
  std::unordered_set<std::string> shown;
  for (const UnitPtr &child : container.children)
    forEachUnit(child, {},
                [&](const UnitPtr &unit, const UnitPath &) { shown.insert(unit->familyKey()); });
  for (size_t tree = hasRoot_ ? 1 : 0; tree < trees_.size(); ++tree)
    if (tree != ownTree && trees_[tree] && shown.contains(trees_[tree]->familyKey()))
      trees_[tree] = nullptr;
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
