#include "core/analysis/mlir/NestedSights.h"

#include <algorithm>
#include <unordered_map>

namespace irscope {

Result<UnitPtr> storeUnit(const UnitPtr &unit, TraceWriter &writer) {
  if (unit->id != 0)
    return unit;
  Unit copy = *unit;
  for (UnitPtr &child : copy.children)
    child = TRY(storeUnit(child, writer));
  return writer.add(std::move(copy));
}

void NestedSights::note(const ProgramState &state, const UnitPath &path, bool isBefore) {
  for (UnitPath outer = path; !outer.empty(); outer.pop_back())
    if (seen_.contains(outer))
      return;
  seen_.insert(path);
  complete_ = complete_ && isBefore;
  const UnitPtr parent = path.size() > 1 ? state.at({path.begin(), path.end() - 1}) : nullptr;
  sights_.push_back({parent ? parent->key() : "", state.at(path)});
}

Result<UnitPtr> NestedSights::undoIn(const UnitPtr &container, TraceWriter &writer) const {
  if (!complete_)
    return nullptr;
  ProgramState state;
  state.splice({{}, TRY(storeUnit(container, writer))});
  std::unordered_map<std::string, std::vector<UnitPath>> places;
  // From the last back, so that a function's first sight overrides its container's later one.
  for (size_t i = sights_.size(); i-- > 0;) {
    const Sight &sight = sights_[i];
    if (places.empty())
      forEachUnit(state.at({}), {0}, [&](const UnitPtr &unit, const UnitPath &path) {
        if (path.size() > 1)
          places[unit->key()].push_back(path);
      });
    std::vector<UnitPath> found = places[sight.unit->key()];
    if (found.size() > 1)
      std::erase_if(found, [&](const UnitPath &path) {
        return state.at({path.begin(), path.end() - 1})->key() != sight.parent;
      });
    if (found.size() != 1)
      return nullptr;
    state.splice({{}, sight.unit, found.front()});
    if (sight.unit->has(Unit::Container))
      places.clear();
  }
  return storeUnit(state.at({}), writer);
}

} // namespace irscope
