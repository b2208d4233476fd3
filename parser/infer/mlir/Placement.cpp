#include "parser/infer/mlir/Placement.h"

#include "core/support/Text.h"
#include "parser/infer/mlir/DuplicateSymbolResolver.h"
#include "parser/infer/mlir/Roots.h"
#include "parser/infer/mlir/UnitIndex.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace irscope {
namespace {

/// A symbol that more candidates than this may hold is only checked, and names none of them.
constexpr size_t maxVotedFor = 64;

class Placer {
public:
  Placer(std::span<const LoggedDump> dumps, const PieceStore &pieces)
      : dumps_(dumps), pieces_(pieces), similarity_(pieces),
        index_(std::bind_front(&Placer::touch, this),
               !std::ranges::all_of(dumps, &Name::empty, &LoggedDump::folder)) {}

  Result<std::vector<Placement>> run() {
    std::vector<Placement> placements(dumps_.size());
    for (size_t i = 0; i < dumps_.size(); ++i) {
      if (!dumps_[i].body->unit)
        continue;
      if (!isSurelyRoot(dumps_[i]))
        placements[i] = TRY(place(i));
      if (placements[i].path.empty())
        for (auto &[key, duplicates] : duplicates_)
          duplicates.touchAll();
      index_.splice({dumps_[i].body->margins, dumps_[i].body->unit, placements[i].path},
                    dumps_[i].folder.str());
    }
    return placements;
  }

private:
  using Paths = UnitIndex::Paths;
  /// For each candidate, how many definitions and how many declarations it shares with a dump.
  using Votes = std::map<UnitPath, std::pair<int, int>>;

  void touch(const std::string &key, const UnitPath &path) {
    if (const auto found = duplicates_.find(key); found != duplicates_.end())
      found->second.touch(path);
  }

  Result<Placement> place(size_t number) {
    const LoggedDump &dump = dumps_[number];
    const UnitPtr &unit = dump.body->unit;
    if (!dump.folder.empty())
      return Placement{index_.inFolder(*unit, dump.folder.str()).value_or(newTree())};
    if (!dump.isRoot)
      startStretch(number);
    // A duplicate that no dump has shown yet may hold the same symbols.
    const bool someUnseen = !state_.hasRoot() && !dump.isRoot &&
                            (duplicates_.contains(unit->key()) ||
                             counts_[unit->key()] > index_.withKey(unit->key()).size());
    if (const std::optional<UnitPath> path = someUnseen ? std::nullopt : TRY(placeByContents(unit)))
      return Placement{isRoot(*path) ? UnitPath() : *path};
    if (dump.isRoot)
      return Placement{};
    // An unnamed module that shares no symbol with another is not that one.
    return placeByName(dump, !someUnseen && UnitIndex::isModuleWithSymbols(*unit));
  }

  /// Where the dump `isStranger`, it is of none of the loose modules with symbols.
  Result<Placement> placeByName(const LoggedDump &dump, bool isStranger) {
    const std::string key = dump.body->unit->key();
    const Paths &named = index_.withKey(key);
    const Paths &others = index_.modulesWithSymbols();
    const auto mayBe = [&](const UnitPath &path) {
      return named.contains(path) && !(isStranger && others.contains(path));
    };
    const auto isCandidate = [&](const UnitPath &path) { return !isRoot(path) && mayBe(path); };
    size_t count = named.size() - (isStranger ? others.size() : 0);
    if (state_.hasRoot() && mayBe({0}) && --count == 0)
      return Placement{};

    auto found = duplicates_.find(key);
    if (found == duplicates_.end() && std::max(count, counts_[key]) <= 1)
      return Placement{count == 0 ? newTree() : *std::ranges::find_if(named, isCandidate)};
    const auto candidateAt = [&](const UnitPath &path) {
      return PrintedUnit{isCandidate(path) ? state_.at(path) : nullptr, state_.margins()};
    };
    if (found == duplicates_.end()) {
      std::vector<DuplicateSymbolResolver::Candidate> known;
      for (const UnitPath &path : named)
        if (isCandidate(path))
          known.push_back({path, candidateAt(path)});
      found = duplicates_
                  .emplace(key, TRY(DuplicateSymbolResolver::plan(stretch_[key], std::move(known),
                                                                  std::max(count, counts_[key]),
                                                                  similarity_)))
                  .first;
    }
    DuplicateSymbolResolver &duplicates = found->second;
    if (key == "module@" && std::exchange(lastWasStranger_, isStranger) != isStranger)
      for (const UnitPath &path : others)
        duplicates.touch(path);
    duplicates.refresh(candidateAt);
    const DuplicateSymbolResolver::Choice choice =
        TRY(duplicates.choose(dump, state_.hasRoot(), newTree()));
    return Placement{choice.path.value_or(newTree()), choice.certain};
  }

  UnitPath newTree() const { return {static_cast<uint32_t>(state_.trees().size())}; }
  bool isRoot(const UnitPath &path) const { return state_.hasRoot() && path == UnitPath{0}; }

  Result<bool> hasBody(const Unit &unit) {
    if (!hasBody_.contains(unit.head))
      hasBody_[unit.head] = unit.has(Unit::Container) ||
                            trim(TRY(pieces_.read(unit.head))).find('\n') != std::string_view::npos;
    return hasBody_[unit.head];
  }

  /// A symbol at one depth in a dump, and the units that have it there and in the program.
  struct Held {
    std::vector<UnitPtr> units;
    size_t depth = 0;
    const Paths *holders = nullptr;

    /// How many of those lie that deep within `candidate`.
    int countIn(const UnitPath &candidate) const {
      int count = 0;
      for (auto path = holders->lower_bound(candidate);
           path != holders->end() && covers(candidate, *path); ++path)
        count += path->size() == candidate.size() + depth ? 1 : 0;
      return count;
    }
  };

  /// Adds a vote for each time that a candidate holds the symbol, by a walk over the shorter list.
  Result<void> vote(const Held &held, const Paths &candidates, Votes &votes) {
    int definitions = 0;
    for (const UnitPtr &unit : held.units)
      definitions += TRY(hasBody(*unit)) ? 1 : 0;
    const auto add = [&](const UnitPath &candidate, int count) {
      if (count == 0)
        return;
      votes[candidate].first += count * definitions;
      votes[candidate].second += count * (std::ssize(held.units) - definitions);
    };
    if (candidates.size() < held.holders->size()) {
      for (const UnitPath &candidate : candidates)
        add(candidate, held.countIn(candidate));
      return {};
    }
    for (const UnitPath &path : *held.holders) {
      const UnitPath ancestor(path.begin(), path.end() - std::min(path.size(), held.depth));
      add(ancestor, candidates.contains(ancestor) ? 1 : 0);
    }
    return {};
  }

  /// The one duplicate of a container that holds the most of its symbols, at the same depths.
  /// Declarations only break a tie, since any module may come to declare what another does.
  Result<std::optional<UnitPath>> placeByContents(const UnitPtr &container) {
    if (container->children.empty())
      return std::nullopt;
    const Paths &candidates = index_.withKey(container->key());
    std::vector<Held> rare;
    std::vector<Held> common;
    std::map<std::pair<const Paths *, size_t>, size_t> places;
    forEachUnit(container, {}, [&](const UnitPtr &unit, const UnitPath &within) {
      if (within.empty() || unit->symbol.empty())
        return;
      const Paths &holders = index_.inFamilyOf(*unit);
      // A symbol that every candidate holds tells none from another.
      if (holders.empty() || (candidates.size() > 2 && holders.size() >= candidates.size()))
        return;
      std::vector<Held> &list =
          std::min(holders.size(), candidates.size()) <= maxVotedFor ? rare : common;
      const auto [place, isNew] = places.try_emplace({&holders, within.size()}, list.size());
      if (isNew)
        list.push_back({{}, within.size(), &holders});
      list[place->second].units.push_back(unit);
    });
    // One vote settles it for a lone candidate, and spares reading the bodies.
    if (candidates.size() == 1) {
      const auto isHeld = [&](const Held &held) { return held.countIn(*candidates.begin()) > 0; };
      return std::ranges::any_of(rare, isHeld) ? std::optional(*candidates.begin()) : std::nullopt;
    }
    Votes votes;
    for (const Held &held : rare)
      TRY(vote(held, candidates, votes));
    Paths named;
    for (const auto &[candidate, count] : votes)
      named.insert(candidate);
    for (const Held &held : common)
      TRY(vote(held, named, votes));

    const auto best = std::ranges::max_element(votes, {}, &Votes::value_type::second);
    // Where the best lacks a common symbol, a candidate that none named could outvote it.
    if (best == votes.end() ||
        std::ranges::count(votes, best->second, &Votes::value_type::second) > 1 ||
        std::ranges::any_of(common,
                            [&](const Held &held) { return held.countIn(best->first) == 0; }))
      return std::nullopt;
    return best->first;
  }

  /// Looks ahead over the nested dumps from `number` to the next dump of the root.
  void startStretch(size_t number) {
    if (number < stretchEnd_)
      return;
    // Unlike clear(), this does not cost the size of the largest stretch each time.
    stretch_ = decltype(stretch_)();
    duplicates_ = decltype(duplicates_)();
    counts_ = decltype(counts_)();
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
        counts_[key] =
            isAlwaysNested(*dumps.front()) ? DuplicateSymbolResolver::countRepeats(dumps) : 1;
    for (const auto &[held, containers] : holders)
      counts_[held.first] = std::max(counts_[held.first], containers.size());
  }

  std::span<const LoggedDump> dumps_;
  const PieceStore &pieces_;
  std::unordered_map<PieceId, bool> hasBody_;
  Similarity similarity_;
  UnitIndex index_;
  const ProgramState &state_ = index_.state();

  size_t stretchEnd_ = 0;
  std::unordered_map<std::string, std::vector<const LoggedDump *>> stretch_;
  /// For each key, how many units have it at some time in the stretch, at least.
  std::unordered_map<std::string, size_t> counts_;
  std::unordered_map<std::string, DuplicateSymbolResolver> duplicates_;
  bool lastWasStranger_ = false;
};

} // namespace

Result<std::vector<Placement>> placeDumps(std::span<const LoggedDump> dumps,
                                          const PieceStore &pieces) {
  return Placer(dumps, pieces).run();
}

} // namespace irscope
