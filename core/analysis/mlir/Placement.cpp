#include "core/analysis/mlir/Placement.h"

#include "core/Text.h"
#include "core/analysis/mlir/Namesakes.h"
#include "core/analysis/mlir/ProgramState.h"
#include "core/analysis/mlir/Roots.h"

#include <algorithm>
#include <map>
#include <set>

namespace irscope {
namespace {

class Placer {
public:
  Placer(std::span<const LoggedDump> dumps, const PieceStore &pieces)
      : dumps_(dumps), pieces_(pieces), resemblance_(pieces) {}

  Result<std::vector<Placement>> run() {
    std::vector<Placement> placements(dumps_.size());
    for (size_t i = 0; i < dumps_.size(); ++i) {
      if (!dumps_[i].body->unit)
        continue;
      if (!isSurelyRoot(dumps_[i]))
        placements[i] = TRY(place(i));
      splice({dumps_[i].body->margins, dumps_[i].body->unit, placements[i].path});
    }
    return placements;
  }

private:
  using Index = std::unordered_map<std::string, std::set<UnitPath>>;

  Result<Placement> place(size_t number) {
    const LoggedDump &dump = dumps_[number];
    const UnitPtr &unit = dump.body->unit;
    const UnitPath root{0};
    if (!dump.folder.empty())
      return Placement{placeByFolder(dump)};
    if (!dump.isRoot)
      startStretch(number);
    // A namesake that no dump has shown yet may hold the same symbols.
    const bool someUnseen =
        !state_.hasRoot() && !dump.isRoot &&
        (namesakes_.contains(unit->key()) || counts_[unit->key()] > index()[unit->key()].size());
    if (const std::optional<UnitPath> path = someUnseen ? std::nullopt : TRY(placeByContents(unit)))
      return Placement{*path == root && state_.hasRoot() ? UnitPath() : *path};
    if (dump.isRoot)
      return Placement{};

    std::vector<UnitPath> candidates(index()[unit->key()].begin(), index()[unit->key()].end());
    // An unnamed module that shares no symbol with another is not that one.
    if (!someUnseen && unit->isModule() && unit->symbol.empty() && namesSymbols(*unit))
      std::erase_if(candidates, [&](const UnitPath &path) {
        return path.size() == 1 && namesSymbols(*state_.at(path));
      });
    if (state_.hasRoot() && candidates.size() == 1 && candidates.front() == root)
      return Placement{};
    if (state_.hasRoot())
      std::erase(candidates, root);

    const size_t count = std::max(candidates.size(), counts_[unit->key()]);
    auto found = namesakes_.find(unit->key());
    if (found == namesakes_.end() && count <= 1)
      return Placement{candidates.empty() ? newTree() : candidates.front()};

    std::vector<Namesakes::Candidate> known;
    known.reserve(candidates.size());
    for (const UnitPath &path : candidates)
      known.push_back({path, {state_.at(path), state_.margins()}});
    if (found == namesakes_.end())
      found = namesakes_
                  .emplace(unit->key(),
                           TRY(Namesakes::plan(stretch_[unit->key()], known, count, resemblance_)))
                  .first;
    const Namesakes::Choice choice =
        TRY(found->second.choose(dump, std::move(known), state_.hasRoot(), newTree()));
    return Placement{choice.path.value_or(newTree()), choice.certain};
  }

  UnitPath newTree() const { return {static_cast<uint32_t>(state_.trees().size())}; }

  /// `--mlir-print-ir-tree-dir` has a folder for each unit, named for its operation and symbol.
  UnitPath placeByFolder(const LoggedDump &dump) {
    for (const UnitPath &path : index()[dump.body->unit->key()]) {
      std::string folder;
      for (UnitPath outer = path; outer.size() > 1; outer.pop_back()) {
        const UnitPtr unit = state_.at(outer);
        std::string operation = unit->operation;
        std::ranges::replace(operation, '.', '_');
        folder = fmt::format("/{}{}_{}{}", unit->isModule() ? "builtin_" : "", operation,
                             unit->symbol.empty() ? "no-symbol-name" : unit->symbol, folder);
      }
      const bool inRoot = state_.hasRoot() && path.front() == 0;
      if (dump.folder.str() == (inRoot ? dump.folder.str().substr(0, dump.folder.str().find('/'))
                                       : looseFolders_[path.front()]) +
                                   folder)
        return path;
    }
    looseFolders_[newTree().front()] = dump.folder.str();
    return newTree();
  }

  static bool namesSymbols(const Unit &unit) {
    return std::ranges::any_of(unit.children, [](const UnitPtr &child) {
      return !child->symbol.empty() || namesSymbols(*child);
    });
  }

  /// The index has it too. A symbol outlasts the lowering of `func.func` to `llvm.func`.
  static std::string familyOf(const Unit &unit) { return ' ' + unit.familyKey(); }

  Result<bool> hasBody(const Unit &unit) {
    if (!hasBody_.contains(unit.head))
      hasBody_[unit.head] = unit.has(Unit::Container) ||
                            trim(TRY(pieces_.read(unit.head))).find('\n') != std::string_view::npos;
    return hasBody_[unit.head];
  }

  /// The one namesake of a container that holds the most of its symbols, at the same depths.
  /// Declarations only break a tie, since any module may come to declare what another does.
  Result<std::optional<UnitPath>> placeByContents(const UnitPtr &container) {
    if (container->children.empty())
      return std::nullopt;
    const std::set<UnitPath> &candidates = index()[container->key()];
    std::vector<std::pair<UnitPath, UnitPtr>> shared;
    forEachUnit(container, {}, [&](const UnitPtr &unit, const UnitPath &within) {
      const auto holders = index().find(familyOf(*unit));
      // A symbol that every candidate holds tells none from another.
      if (within.empty() || unit->symbol.empty() || holders == index().end() ||
          (candidates.size() > 2 && holders->second.size() >= candidates.size()))
        return;
      for (const UnitPath &path : holders->second) {
        const UnitPath ancestor(path.begin(), path.end() - std::min(path.size(), within.size()));
        if (candidates.contains(ancestor))
          shared.emplace_back(ancestor, unit);
      }
    });
    std::map<UnitPath, std::pair<int, int>> votes;
    for (const auto &[candidate, unit] : shared)
      ++(candidates.size() > 1 && TRY(hasBody(*unit)) ? votes[candidate].first
                                                      : votes[candidate].second);
    const auto best = std::ranges::max_element(votes, {}, &decltype(votes)::value_type::second);
    if (best == votes.end() ||
        std::ranges::count(votes, best->second, &decltype(votes)::value_type::second) > 1)
      return std::nullopt;
    return best->first;
  }

  /// Looks ahead over the nested dumps from `number` to the next dump of the root.
  void startStretch(size_t number) {
    if (number < stretchEnd_)
      return;
    stretch_.clear();
    namesakes_.clear();
    counts_.clear();
    // For a key and an operation, the containers of that operation that hold a unit with the key.
    std::map<std::pair<std::string, std::string>, std::set<std::string>> holders;
    std::set<const Unit *> visited;
    for (stretchEnd_ = number; stretchEnd_ < dumps_.size() && !dumps_[stretchEnd_].isRoot;
         ++stretchEnd_) {
      const UnitPtr &dumped = dumps_[stretchEnd_].body->unit;
      if (!dumped)
        continue;
      stretch_[dumped->key()].push_back(&dumps_[stretchEnd_]);
      if (visited.insert(dumped.get()).second)
        forEachUnit(dumped, {}, [&](const UnitPtr &unit, const UnitPath &path) {
          if (!path.empty())
            holders[{unit->key(), dumped->operation}].insert(dumped->symbol);
        });
    }
    // Before any dump of the root, the first one tells how many units share a name.
    if (!state_.hasRoot() && stretchEnd_ < dumps_.size())
      for (const UnitPtr &child : dumps_[stretchEnd_].body->unit->children)
        forEachUnit(child, {},
                    [&](const UnitPtr &unit, const UnitPath &) { ++counts_[unit->key()]; });
    if (!state_.hasRoot() && stretchEnd_ == dumps_.size())
      for (const auto &[key, dumps] : stretch_)
        counts_[key] = isAlwaysNested(*dumps.front()) ? Namesakes::countRepeats(dumps) : 1;
    for (const auto &[held, containers] : holders)
      counts_[held.first] = std::max(counts_[held.first], containers.size());
  }

  Index &index() {
    if (!index_) {
      index_.emplace();
      for (uint32_t tree = 0; tree < state_.trees().size(); ++tree)
        addToIndex(state_.trees()[tree], {tree});
    }
    return *index_;
  }

  void addToIndex(const UnitPtr &unit, const UnitPath &path) {
    if (unit)
      forEachUnit(unit, path, [&](const UnitPtr &inner, const UnitPath &innerPath) {
        for (const std::string &key : {inner->key(), familyOf(*inner)})
          (*index_)[key].insert(innerPath);
      });
  }

  void splice(const DumpRecord &dump) {
    // A container can take in loose units anywhere in the index.
    if (dump.path.empty() || (dump.unit->has(Unit::Container) && !state_.looseUnits().empty()))
      index_.reset();
    if (const UnitPtr old = state_.at(dump.path); old && index_)
      forEachUnit(old, dump.path, [&](const UnitPtr &inner, const UnitPath &innerPath) {
        for (const std::string &key : {inner->key(), familyOf(*inner)})
          (*index_)[key].erase(innerPath);
      });
    state_.splice(dump);
    if (index_)
      addToIndex(dump.unit, dump.path);
  }

  std::span<const LoggedDump> dumps_;
  const PieceStore &pieces_;
  std::unordered_map<PieceId, bool> hasBody_;
  Resemblance resemblance_;
  ProgramState state_;
  /// The paths of the units with each key. Built on demand, which module scope never makes.
  std::optional<Index> index_;

  size_t stretchEnd_ = 0;
  std::unordered_map<std::string, std::vector<const LoggedDump *>> stretch_;
  /// For each key, how many units have it at some time in the stretch, at least.
  std::unordered_map<std::string, size_t> counts_;
  /// The folder that each loose unit came from, by its tree.
  std::unordered_map<uint32_t, std::string> looseFolders_;
  std::unordered_map<std::string, Namesakes> namesakes_;
};

} // namespace

Result<std::vector<Placement>> placeDumps(std::span<const LoggedDump> dumps,
                                          const PieceStore &pieces) {
  return Placer(dumps, pieces).run();
}

} // namespace irscope
