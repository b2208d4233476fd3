#pragma once

#include "core/analysis/LoggedDump.h"
#include "core/analysis/mlir/Resemblance.h"

#include <map>
#include <set>
#include <span>

namespace irscope {

/// Tells apart the dumps of units that share an operation and a symbol, such as `@kernel` in two
/// GPU modules, between two dumps of the root.
class Namesakes {
public:
  /// A unit with the name, as it now stands. Lists of them are in program order.
  struct Candidate {
    UnitPath path;
    PrintedUnit printed;
  };

  struct Choice {
    /// None for a unit that no dump has shown yet.
    std::optional<UnitPath> path;
    bool certain = true;
  };

  /// `dumps` are all that have the name. `count` units have it at some time, shown or not.
  /// `resemblance` must outlive the result.
  static Result<Namesakes> plan(std::span<const LoggedDump *const> dumps,
                                std::vector<Candidate> candidates, size_t count,
                                Resemblance &resemblance);

  /// How many times over the dumps are one list of passes.
  static size_t countRepeats(std::span<const LoggedDump *const> dumps);

  /// Takes the dumps in order. Where `allShown`, a dump is of one of the candidates.
  Result<Choice> choose(const LoggedDump &dump, std::vector<Candidate> candidates, bool allShown,
                        const UnitPath &newTree);

private:
  /// A unit's parent, which stays put while passes add and remove the unit's siblings. Unnamed
  /// units may share a parent, and are known by their own paths.
  using Slot = UnitPath;

  explicit Namesakes(Resemblance &resemblance) : resemblance_(&resemblance) {}

  Slot slotOf(UnitPath path) const;
  Result<std::vector<size_t>> closest(const LoggedDump &dump,
                                      std::span<const Candidate> candidates) const;
  Result<void> findIdleDepths(std::span<const LoggedDump *const> dumps,
                              std::span<const Candidate> candidates);
  Result<void> findMeetings(std::span<const LoggedDump *const> dumps,
                            std::span<const Candidate> candidates);
  void dropIdle(std::vector<Candidate> &candidates) const;
  Choice chooseByTurn(size_t turn, std::span<const Candidate> candidates, const UnitPath &newTree);
  Result<Choice> chooseByText(const LoggedDump &dump, std::span<const Candidate> candidates,
                              bool allShown, const UnitPath &newTree);

  Resemblance *resemblance_;
  size_t count_ = 0;
  bool unnamed_ = false;
  /// The depths whose namesakes the pipeline does not run on.
  std::set<size_t> idleDepths_;
  /// Filled where the dumps show one unit's passes after another's.
  std::unordered_map<const LoggedDump *, size_t> turns_;
  std::map<size_t, Slot> slotsByTurn_;
  /// Otherwise: how often each unit runs each pass, and the texts that one unit comes to have while
  /// another has them too. Nothing tells whose dump such a text is.
  std::map<std::pair<Phase, Name>, int> runsEach_;
  std::set<UnitPtr> meetings_;
  /// The units that were given a dump by a guess, and so may not stand as they are thought to.
  std::set<Slot> guessed_;
  std::map<Slot, UnitPtr> initial_;
  std::map<std::tuple<Slot, Phase, Name>, int> runs_;
};

} // namespace irscope
