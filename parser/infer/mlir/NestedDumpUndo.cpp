#include "parser/infer/mlir/NestedDumpUndo.h"

#include <map>

namespace irscope {
namespace {

Result<UnitPtr> store(const UnitPtr &unit, TraceWriter &writer) {
  if (unit->id != 0)
    return unit;
  Unit copy = *unit;
  for (UnitPtr &child : copy.children)
    child = TRY(store(child, writer));
  return writer.add(std::move(copy));
}

} // namespace

void NestedDumpUndo::note(const ProgramState &state, const UnitPath &path, bool isBefore) {
  for (UnitPath outer = path; !outer.empty(); outer.pop_back())
    if (seen_.contains(outer))
      return;
  seen_.insert(path);
  complete_ = complete_ && isBefore;
  const UnitPtr parent = path.size() > 1 ? state.at({path.begin(), path.end() - 1}) : nullptr;
  firstDumps_.push_back({parent ? parent->key() : "", state.at(path)});
}

Result<UnitPtr> NestedDumpUndo::undoIn(const UnitPtr &container, TraceWriter &writer) const {
  if (!complete_)
    return nullptr;
  ProgramState state;
  state.splice({{}, TRY(store(container, writer))});
  // Each unit is listed under its key alone, and under that with its parent's.
  std::map<std::pair<std::string, std::optional<std::string>>, std::set<UnitPath>> places;
  const auto setListed = [&](const UnitPath &outer, bool listed) {
    forEachUnit(state.at(outer), outer, [&](const UnitPtr &unit, const UnitPath &path) {
      if (path.size() == 1)
        return;
      const std::string parent = state.at({path.begin(), path.end() - 1})->key();
      for (std::set<UnitPath> *paths : {&places[{unit->key(), {}}], &places[{unit->key(), parent}]})
        if (listed)
          paths->insert(path);
        else
          paths->erase(path);
    });
  };
  setListed({0}, true);
  // From the last back, so that a function's first dump overrides its container's later one.
  for (size_t i = firstDumps_.size(); i-- > 0;) {
    const FirstDump &first = firstDumps_[i];
    const std::set<UnitPath> &named = places[{first.unit->key(), {}}];
    const std::set<UnitPath> &found =
        named.size() > 1 ? places[{first.unit->key(), first.parent}] : named;
    if (found.size() != 1)
      return nullptr;
    const UnitPath path = *found.begin();
    setListed(path, false);
    state.splice({{}, first.unit, path});
    setListed(path, true);
  }
  return store(state.at({}), writer);
}

} // namespace irscope
